/**
 * One of the package's own kernels is *compiled only* if neither the host nor the `js` device ever calls it. It ships
 * as its bare tree alone, on a function that throws.
 */
import type { Node } from 'oxc-parser';
import { ancestors, type FunctionNode, type Syntax } from './syntax.ts';

/** What these modules give to `kernel(...)` is launched on `webgpu` alone. */
const LAUNCHED_ON_GPU = /^particles\/engine\/gpu\//;

/** The kernels that these export serve only to compile `Math.*` and `%`, for which the `js` device has its own. */
const INLINED = /^math\/(exponential|hyperbolic|inverse-trigonometric|logarithm|power|remainder)\.ts$/;

/** Those above, and the kernels that only they use. `path` is from `src/`. */
export function compiledOnly(path: string, syntax: Syntax, kernels: readonly FunctionNode[]): Set<FunctionNode> {
  if (!LAUNCHED_ON_GPU.test(path) && !INLINED.test(path)) return new Set();
  const found = new Set(kernels);
  const isInFound = (node: Node): boolean =>
    [...ancestors(syntax, node)].some((outer) => found.has(outer as FunctionNode));

  const mayBeCalled = (kernel: FunctionNode): boolean => {
    const [parent, , above] = ancestors(syntax, kernel);
    if (parent.type === 'CallExpression') return parent.callee.type !== 'Identifier' || parent.callee.name !== 'kernel';
    const isDeclaration = kernel.type === 'FunctionDeclaration';
    const id = isDeclaration ? kernel.id : parent.type === 'VariableDeclarator' && parent.id;
    if (!id || id.type !== 'Identifier') return true;
    if ((isDeclaration ? parent : above).type.startsWith('Export') && !INLINED.test(path)) return true;
    // Any word of that spelling counts, which can only keep too much.
    return [...syntax.parents.keys()].some(
      (node) => node.type === 'Identifier' && node.name === id.name && node !== id && !isInFound(node),
    );
  };

  for (let before = Infinity; found.size < before; ) {
    before = found.size;
    for (const kernel of found) if (mayBeCalled(kernel)) found.delete(kernel);
  }
  return found;
}
