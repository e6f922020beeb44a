import * as z from 'zod';
import { isName } from './names.ts';

// Apart from names.ts, which every command loads: many commands have no need of zod.
export const nameSchema = z.string().refine(isName, 'expected a name: letters, digits and _ . : / -');
