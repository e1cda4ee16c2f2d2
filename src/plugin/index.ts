/** The *plugin* runs the capture transform in a bundler, before anything strips types or drops directives. */
import { createUnplugin, type UnpluginInstance } from 'unplugin';
import { DIRECTIVE } from '../capture/directive.ts';
import { captureKernels } from '../capture/transform.ts';
import { shownPath } from './shown-path.ts';

/** A script's path, maybe with a query; or a query that ends like one, as for the script of a Vue component. */
const SCRIPT = /^(.*?\.[cm]?[jt]sx?)(\?.*)?$/;

/**
 * Call `.vite()`, `.webpack()`, `.esbuild()` or `.rollup()`. In Rollup and esbuild, list it first.
 *
 * @example
 * import tilework from 'tilework/plugin';
 * export default { plugins: [tilework.vite()] };
 */
export const tilework: UnpluginInstance<undefined, false> = createUnplugin(() => ({
  name: 'tilework',
  enforce: 'pre',
  transform: {
    filter: { id: SCRIPT, code: DIRECTIVE },
    handler(text, id) {
      const path = id.replace(SCRIPT, '$1');
      const captured = captureKernels({ file: shownPath(path), text });
      return captured && { code: captured.code, map: JSON.parse(captured.sourceMap(path)) };
    },
  },
}));

export default tilework;
