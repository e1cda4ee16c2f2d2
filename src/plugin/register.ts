/**
 * Importing this module installs the *loader*, with which Node runs TypeScript and captures kernels.
 *
 * @example
 * node --import tilework/register main.ts
 */
import module from 'node:module';

/** Node 22.15 and later run hooks on the importing thread, which is faster than `register`'s thread of their own. */
const { registerHooks } = module as { registerHooks?: (hooks: object) => void };

process.setSourceMapsEnabled(true);
if (registerHooks) registerHooks(await import('./hooks.ts'));
else module.register('./hooks.js', import.meta.url);
