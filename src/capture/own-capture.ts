/** The capture of one of the package's own kernels, which is made from a bare tree when it is first asked for. */
import { GLOBALS, unpackBareTree } from './bare-tree.ts';
import { CAPTURE_KEY, CAPTURE_VERSION, type Capture, OWN_FOLDER } from './captured.ts';

/**
 * What the package's attachers call. `body` is null for a kernel that is compiled only (see `compiled-only.ts`).
 * `read` gives the values of the kernel's outside names, and is passed the kernel.
 */
export function attachOwn(
  path: string,
  body: object | null,
  line: number,
  packed: string,
  read?: (kernel: object) => unknown[],
): object {
  const file = `${OWN_FOLDER}${path}.ts`;
  const kernel =
    body ??
    (() => {
      throw new Error(`${file}:${line}: this kernel is compiled only, and cannot run as JavaScript`);
    });
  const unpack = (): Capture => {
    const { tree, source, outside } = unpackBareTree(packed);
    let values: unknown[] | undefined;
    const names = Object.fromEntries([
      ...GLOBALS.map((name) => [name, () => Reflect.get(globalThis, name)]),
      ...outside.map((name, k) => [name, () => (values ??= read?.(kernel))?.[k]]),
    ]);
    return {
      version: CAPTURE_VERSION,
      name: '',
      file,
      line,
      source,
      tree: JSON.stringify(tree),
      names,
      reassigned: [],
    };
  };
  let capture: Capture | undefined;
  return Object.defineProperty(kernel, Symbol.for(CAPTURE_KEY), { get: () => (capture ??= unpack()) });
}
