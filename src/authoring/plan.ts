import { endOfValue, type Span, trimmed } from '../protocols/json-spans.ts';
import { proposalsIn } from '../protocols/tool-calls.ts';
import { InputError } from '../world/input-error.ts';

export interface PlanLine {
  readonly line: number;
  /** JSON text for the gate, with whatever faults the planner put in it. */
  readonly proposal: string;
}

const FENCE = /^\s*(?:`{3,}|~{3,})[ \t]{0,4}([\w-]*)\s*$/;

/** Reads JSON Lines, a JSON array, or OpenAI or Anthropic tool calls, also inside Markdown fences. */
export function readPlan(source: string, file?: string): PlanLine[] {
  const text = withoutProse(source.split(/\r\n?|\n/)).join('\n');
  const values = valuesIn(text);
  const proposals = values.some(({ text }) => /^[[{]/.test(text)) ? values.flatMap((span) => proposalsIn(span)) : [];
  if (proposals.length === 0) {
    const message = 'holds no plan; write one action a line, such as {"action": "navigate", "args": {"to": "dock"}}';
    throw new InputError({ file, line: values[0] && text.slice(0, values[0].offset).split('\n').length, message });
  }
  let line = 1;
  let counted = 0;
  return proposals.map(({ text: proposal, offset }) => {
    for (; counted < offset; counted++) if (text[counted] === '\n') line++;
    return { line, proposal };
  });
}

/** Blanks the words around Markdown fences. A line outside them that starts like an action is kept. */
function withoutProse(lines: readonly string[]): readonly string[] {
  if (!lines.some((line) => FENCE.test(line))) return lines;
  let language: string | undefined;
  return lines.map((line) => {
    const fence = FENCE.exec(line);
    if (fence) language = language === undefined ? fence[1] : undefined;
    const isJson = language !== undefined && /^$|json/i.test(language);
    return !fence && (isJson || /^\s*(\[\s*)?\{/.test(line)) ? line : '';
  });
}

/** Each line is a value, unless a bracket that it opens closes on a later one. */
function valuesIn(text: string): Span[] {
  const values: Span[] = [];
  // Looking again for a bracket that never closes would take quadratic time.
  let closes = true;
  const content = /\S/g;
  for (let found = content.exec(text); found; found = content.exec(text)) {
    const closed: number = closes && /[[{]/.test(found[0]) ? endOfValue(text, found.index) : found.index;
    closes &&= closed >= 0;
    const lineEnd = text.indexOf('\n', Math.max(closed, found.index));
    content.lastIndex = lineEnd < 0 ? text.length : lineEnd;
    values.push(trimmed(text.slice(found.index, content.lastIndex), found.index));
  }
  return values;
}
