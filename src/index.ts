export { InputError } from './world/input-error.ts';
