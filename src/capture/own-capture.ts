/** The capture of one of the package's own kernels, which is made from a bare tree when it is first asked for. */
import { GLOBALS, unpackBareTree } from './bare-tree.ts';
import { CAPTURE_KEY, CAPTURE_VERSION, type Capture, OWN_FOLDER } from './captured.ts';

/** What the package's attachers call. `read` gives the values of the kernel's outside names, and is passed the kernel. */
export function attachOwn(
  path: string,
  kernel: object,
  line: number,
  packed: string,
  read?: (kernel: object) => unknown[],
): object {
  const unpack = (): Capture => {
    const { tree, source, outside } = unpackBareTree(packed);
    let values: unknown[] | undefined;
    const names = Object.fromEntries([
      ...GLOBALS.map((name) => [name, () => Reflect.get(globalThis, name)]),
      ...outside.map((name, k) => [name, () => (values ??= read?.(kernel))?.[k]]),
    ]);
    const file = `${OWN_FOLDER}${path}.ts`;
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
