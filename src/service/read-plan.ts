import { type PlanLine, readPlan } from '../authoring/plan.ts';
import type { Site } from '../world/site.ts';

export interface Plan {
  readonly lines: readonly PlanLine[];
  /** A Python plan is rehearsed whole before its first action. */
  readonly isPython: boolean;
}

export interface PlanSource {
  readonly file?: string;
  /** Where the caller knows. Otherwise the file's name, or else the text, says. */
  readonly isPython?: boolean;
  readonly maxActions?: number;
}

const FENCE = /^[ \t]*(?:`{3,}|~{3,})[ \t]*(?:[\w-]+[ \t]*)?$/;
const PYTHON_FENCE = /^[ \t]*(?:`{3,}|~{3,})[ \t]*py/im;
/** A first line that calls, assigns, loops, imports or comments. No JSON starts so, and little prose. */
const PYTHON_START = /^\s*(?:```\s*)?(?:#|"""|(?:for|import|from|def|while|if) |[\w.]+ *[(=,])/;
const JSON_LINE = /^[ \t]*(?:\[[ \t]*)?\{[ \t]*(?:"(?:action|name|type|id|role)"|$)|^[ \t]*`{3,}json/im;

export function looksLikePython(text: string, file = ''): boolean {
  if (/\.(?:py|jsonl?)$/i.test(file)) return /\.py$/i.test(file);
  return PYTHON_FENCE.test(text) || (PYTHON_START.test(text) && !JSON_LINE.test(text));
}

/** Blanks what is outside Markdown fences, so that lines keep their numbers. */
function codeIn(lines: readonly string[]): string {
  let isInside = false;
  const kept = lines.map((line) => {
    if (!FENCE.test(line)) return isInside ? line : '';
    isInside = !isInside;
    return '';
  });
  return kept.join('\n');
}

/** Reads a plan in any form: JSON, tool calls or Python. */
export async function readAnyPlan(
  text: string,
  { actions }: Pick<Site, 'actions'>,
  source: PlanSource = {},
): Promise<Plan> {
  const { file, maxActions, isPython = looksLikePython(text, file) } = source;
  if (!isPython) return { lines: readPlan(text, file), isPython };
  const { isPythonSyntax, readPython } = await import('../protocols/python/plan.ts');
  const lines = text.split(/\r\n?|\n/);
  // In a text that is Python as it stands, a fence is inside a string: an example, not the plan.
  const isMarkdown = lines.some((line) => FENCE.test(line)) && !isPythonSyntax(text);
  return { lines: readPython(isMarkdown ? codeIn(lines) : text, { actions, file, maxActions }), isPython };
}
