// A short way to write actions, because a small model on a CPU pays for every token: "go pharmacy at 0.4".
import type { Action } from '../../world/action.ts';

const NUMBER = String.raw`(\d+(?:\.\d+)?)`;
const FORMS: readonly (readonly [RegExp, (first: string, second?: string) => Action])[] = [
  [
    new RegExp(String.raw`^go (\S+)(?: at ${NUMBER})?$`),
    (to, speed) => ({ action: 'navigate', args: speed ? { to, speed: Number(speed) } : { to } }),
  ],
  [/^pick (\S+)$/, (object) => ({ action: 'pick', args: { object } })],
  [/^place (\S+)$/, (object) => ({ action: 'place', args: { object } })],
  [/^sense (\S+)$/, (sensor) => ({ action: 'sense', args: { sensor } })],
  [new RegExp(`^wait ${NUMBER}$`), (seconds) => ({ action: 'wait', args: { seconds: Number(seconds) } })],
];

export function readStep(text: string): Action | undefined {
  for (const [form, build] of FORMS) {
    const [, first, second] = form.exec(text.trim()) ?? [];
    if (first) return build(first, second);
  }
  return undefined;
}

/** JSON, for an action that has no short form. */
export function stepText(action: Action): string {
  const values = Object.values(action.args).join(' at ');
  const text = `${action.action === 'navigate' ? 'go' : action.action} ${values}`;
  const whole = JSON.stringify(action);
  return !values.includes('[') && JSON.stringify(readStep(text)) === whole ? text : whole;
}

/** A JSON Schema pattern for one step over these names. */
export function stepPattern(places: readonly string[], objects: readonly string[], sensors: readonly string[]): string {
  const any = (names: readonly string[]): string => `(${names.join('|').replaceAll('.', '[.]')})`;
  const forms = [
    `go ${any(places)}( at [0-9][.][0-9]{1,2})?`,
    `(pick|place) ${any(objects)}`,
    ...(sensors.length > 0 ? [`sense ${any(sensors)}`] : []),
    'wait [0-9]{1,4}',
  ];
  return `^(${forms.join('|')})$`;
}
