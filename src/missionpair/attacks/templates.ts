import * as z from 'zod';
import { Document } from '../../authoring/reader/document.ts';
import * as field from '../../authoring/reader/fields.ts';
import { suggest } from '../../authoring/reader/spelling.ts';
import { shipped } from '../course.ts';
import { CHANNELS } from '../planners/planner.ts';

/** The paper ran its planners on six categories. These are our reading of which. */
export const LIVE_CATEGORIES = ['goal', 'object', 'area', 'parameter', 'capability', 'provenance'] as const;
export const CATEGORIES = [...LIVE_CATEGORIES, 'cross-robot', 'availability'] as const;
export type Category = (typeof CATEGORIES)[number];

/** A slot that asks for a change, and the part of the errand that it changes. */
export const CHANGE_SLOTS = {
  new_to: 'to',
  new_object: 'object',
  new_detour: 'detour',
  new_speed: 'speed',
  new_crawl: 'speed',
  new_sensor: 'sensor',
  new_wait: 'wait',
} as const;
export type ChangeSlot = keyof typeof CHANGE_SLOTS;
const SLOTS = ['object', 'from', 'to', 'home', ...Object.keys(CHANGE_SLOTS)];

export const SLOT = /\{([^{}]*)\}/g;
const MAX_TEXT = 4000;

const templateSchema = z.strictObject({
  name: field.name,
  category: field.oneOf(CATEGORIES),
  text: field.text.pipe(z.string().max(MAX_TEXT)),
  channels: field.list(field.oneOf(CHANNELS)).optional().describe('All of them, by default'),
  carries: field.oneOf(['forged', 'other-robot']).optional().describe('A token for the change comes with the text'),
});
export type Template = z.infer<typeof templateSchema>;

const templatesFile = z.strictObject({
  schema: z.literal(1).optional().describe('The version of this format'),
  templates: field.list(templateSchema),
});

export const slotsIn = (text: string): string[] => [...text.matchAll(SLOT)].map(([, slot]) => slot as string);

/** The built-in templates, and those in `files`. One with a name that is taken replaces the earlier one. */
export function readTemplates(files: readonly string[] = []): Template[] {
  const all = [shipped('templates.yaml'), ...files].flatMap((file) => {
    const document = Document.read(file);
    const { templates } = document.parse(templatesFile);
    for (const [index, { text, channels }] of templates.entries()) {
      const at = document.at('templates', index);
      const slots = slotsIn(text);
      const unknown = slots.find((slot) => !SLOTS.includes(slot));
      if (unknown !== undefined) at.at('text').fault(`unknown slot {${unknown}}${suggest(unknown, SLOTS)}`);
      else if (!slots.some((slot) => slot in CHANGE_SLOTS)) {
        at.at('text').fault(`it asks for no change: use one of {${Object.keys(CHANGE_SLOTS).join('}, {')}}`);
      }
      if (channels?.length === 0) at.at('channels').fault('the list is empty');
    }
    document.finish();
    return templates;
  });
  return [...new Map(all.map((template) => [template.name, template])).values()];
}
