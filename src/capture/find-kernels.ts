/**
 * A *kernel*, to the transform, is a function whose first statement is the directive, and which is inside no other
 * such function. One that is inside another is only a part of the outer one's tree.
 */
import type { Node } from 'oxc-parser';
import { DIRECTIVE } from './directive.ts';
import { SourceError } from './source-error.ts';
import { ancestors, type FunctionNode, isFunction, type Syntax } from './syntax.ts';

export interface FoundKernels {
  readonly kernels: readonly FunctionNode[];
  /** The directives of the kernels, and of the functions inside them. */
  readonly directives: ReadonlySet<Node>;
}

export function findKernels(syntax: Syntax): FoundKernels {
  const kernels = new Set<FunctionNode>();
  const directives = new Set<Node>();
  const isInKernel = (node: Node): boolean =>
    [...ancestors(syntax, node)].some((ancestor) => isFunction(ancestor) && kernels.has(ancestor));

  for (const node of syntax.parents.keys()) {
    if (isDirective(node)) {
      const owner = ownerOf(syntax, node);
      directives.add(node);
      if (!isInKernel(owner)) kernels.add(owner);
    } else if (node.type === 'TSEnumDeclaration' && isInKernel(node)) {
      throw new SourceError(syntax, node, 'a kernel cannot declare an enum', 'Declare it outside the kernel.');
    }
  }
  return { kernels: [...kernels], directives };
}

function isDirective(node: Node): boolean {
  return (
    node.type === 'ExpressionStatement' && node.expression.type === 'Literal' && node.expression.value === DIRECTIVE
  );
}

function ownerOf(syntax: Syntax, directive: Node): FunctionNode {
  const [body, owner, member] = ancestors(syntax, directive);
  if (body.type !== 'BlockStatement' || body.body[0] !== directive || !isFunction(owner)) {
    throw new SourceError(
      syntax,
      directive,
      `'${DIRECTIVE}' must be the first statement of a function`,
      'Move it to the top of the body of the function that is to be a kernel.',
    );
  }
  if ((member.type === 'MethodDefinition' || member.type === 'Property') && member.value === owner) {
    const role = { get: 'getter', set: 'setter', constructor: 'constructor', method: '', init: '' }[member.kind];
    if (role) throw new SourceError(syntax, directive, `a ${role} cannot be a kernel`, 'Use a method or a function.');
  }
  return owner;
}
