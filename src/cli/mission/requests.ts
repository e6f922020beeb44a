import { actionText } from '../../authoring/analysis/example.ts';
import { smallestUpdate, type Update } from '../../authoring/analysis/smallest-update.ts';
import { showName, showText } from '../../authoring/look-alike.ts';
import { freshNonce } from '../../authoring/mission.ts';
import { grantText, timeText } from '../../authoring/summary.ts';
import { refusal } from '../../gate/decision.ts';
import type { Status } from '../../gate/status.ts';
import type { Mission } from '../../mission/mission.ts';
import { InputError } from '../../world/input-error.ts';
import type { Site } from '../../world/site.ts';
import { UNTRUSTED_SOURCES } from '../../world/state.ts';
import { folderOf, type GateOption, reportReceipt, useGate } from '../gate-option.ts';
import { report, warn } from '../output.ts';
import { loadSigningKey } from '../signing-key.ts';
import { submitStatement } from '../statement-options.ts';
import { checkTokenPath, writeToken } from './files.ts';
import { reviewAndSign, type SigningOptions } from './sign.ts';

type Request = Status['petitions'][number] & { readonly update: Update };

async function requestsAt(options: GateOption): Promise<{ requests: Request[]; mission?: Mission; site: Site }> {
  const site = (await folderOf(options)).site();
  const [{ petitions, state, now }, active] = await useGate(options, 'record', (gate) =>
    Promise.all([gate.status(), gate.mission()]),
  );
  const requests = petitions.map((petition): Request => {
    if (!active) return { ...petition, update: { possible: false, why: 'No mission is active. Sign one.' } };
    return { ...petition, update: smallestUpdate(active.mission, site, petition.action, { ...active, state, now }) };
  });
  return { requests, mission: active?.mission, site };
}

function requestText({ record, time, action, text, provenance, update }: Request): string {
  const sources = Object.entries(provenance).map(([arg, label]) => {
    const isSeen = (UNTRUSTED_SOURCES as readonly string[]).includes(label);
    return `${showName(arg)} came from ${isSeen ? `UNTRUSTED ${label} text` : `the ${label}`}`;
  });
  return [
    `Request ${record}, at ${timeText(time)}: ${actionText(action)}`,
    `The planner says, and anyone may have told it to: ${showText(text)}`,
    ...sources,
    ...(update.possible
      ? [`Smallest update: allow ${grantText(update.grant)}, once.`, ...update.lifted]
      : [update.why]),
  ].join('\n  ');
}

export async function runRequests(options: GateOption): Promise<void> {
  const { requests } = await requestsAt(options);
  const listed = requests.map(({ update, ...request }) => ({ ...request, update: { ...update, mission: undefined } }));
  const next = 'Nothing is granted until you sign: authguard mission grant NUMBER --key FILE';
  report(
    options,
    { requests: listed },
    requests.length > 0 ? [...requests.map(requestText), next].join('\n\n') : 'The planner has asked for nothing.',
  );
}

export async function runGrant(number: string, options: GateOption & SigningOptions): Promise<void> {
  const { requests, mission: before, site } = await requestsAt(options);
  const request = requests.find(({ record }) => String(record) === number);
  if (!request) throw new InputError(`there is no request ${number}; \`authguard mission requests\` lists them`);
  const { update } = request;
  if (!update.possible) return reportReceipt(options, refusal('not_applicable', update.why));
  if (options.out !== undefined) checkTokenPath(options.out);
  const key = await loadSigningKey(options.key);
  const mission = { ...update.mission, nonce: freshNonce(), issuer: key.public.id, issued: Date.now() };
  warn(`${requestText(request)}\n`);
  const signed = await reviewAndSign({ file: '', mission, site, lineOf: () => undefined }, before, key, options);
  if (!signed) return;
  if (options.out === undefined) return submitStatement(options, signed.token);
  writeToken(options.out, signed.token);
  report(options, { file: options.out }, `Signed ${options.out}. Next: authguard mission activate ${options.out}`);
}
