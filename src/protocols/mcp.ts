import { createRequire } from 'node:module';
import type {
  CallToolResult,
  GetPromptResult,
  Prompt,
  ReadResourceResult,
  Resource,
} from '@modelcontextprotocol/server';

/** What the MCP driver lets the MCP front end show of the robot's own server. All that it returns is untrusted. */
export interface Upstream {
  /** What each action does, in words that the operator has read. */
  readonly descriptions: Readonly<Record<string, string>>;
  /** Only those that the operator listed. */
  readonly resources: readonly Resource[];
  readonly prompts: readonly Prompt[];
  /** The result of a recent action. */
  resultOf(id: number): CallToolResult | undefined;
  /** Nothing for one that is not listed. */
  readResource(uri: string): Promise<ReadResourceResult> | undefined;
  getPrompt(name: string): Promise<GetPromptResult> | undefined;
}

/** The text in some content blocks or resource contents. */
export function textIn(blocks: readonly object[]): string {
  return blocks
    .flatMap((block) => ('resource' in block ? textIn([block.resource as object]) : 'text' in block ? block.text : []))
    .join('\n');
}

const { version } = createRequire(import.meta.url)('authguard-r/package.json') as { version: string };
/** How the gate names itself, to planners and to the robot's server. */
export const IDENTITY = { name: 'authguard-r', version };
