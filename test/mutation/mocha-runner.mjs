// Stryker's runner requires Mocha's files without an extension, which does not find the `.cjs` files of Mocha 12.
import { registerHooks } from 'node:module';

const RENAMED = /mocha\/lib\/cli\/(run-helpers|options|collect-files)$/;

const hooks = registerHooks({
  resolve: (specifier, context, next) => next(RENAMED.test(specifier) ? `${specifier}.cjs` : specifier, context),
});
export const { strykerPlugins, strykerValidationSchema } = await import('@stryker-mutator/mocha-runner');
hooks.deregister();
