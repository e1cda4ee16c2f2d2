/**
 * An *outside name* is one that a function uses and does not declare. It is *reassigned* if the binding that it
 * resolves to may get a value other than its first anywhere in the module.
 */
import { analyze, type Reference } from 'eslint-scope';
import type * as ESTree from 'estree';
import { type Node, visitorKeys } from 'oxc-parser';
import { ancestors, type FunctionNode, isFunction, type Syntax } from './syntax.ts';

export interface OutsideNames {
  readonly names: readonly string[];
  readonly reassigned: readonly string[];
}

/** Resolves every name of the module once, and gives a function that answers for each kernel. */
export function resolveNames(syntax: Syntax): (kernel: FunctionNode) => OutsideNames {
  const scopes = analyze(syntax.program as ESTree.Program, {
    ecmaVersion: 2025,
    sourceType: 'module',
    ignoreEval: true,
    childVisitorKeys: visitorKeys,
  });

  const isReassigned = ({ resolved, identifier }: Reference): boolean => {
    const uses = resolved?.references ?? scopes.globalScope!.through;
    const writes = uses.filter((use) => use.isWrite() && use.identifier.name === identifier.name);
    if (writes.some((write) => !write.init)) return true;
    if (!resolved || writes.length === 0) return false;
    // A `var` can be given a second value by a second declaration, or by one that a loop runs again.
    const declarations = resolved.defs.filter(({ parent }) => parent?.type === 'VariableDeclaration');
    return (
      resolved.defs.length > 1 ||
      declarations.some(
        ({ parent }) => (parent as ESTree.VariableDeclaration).kind === 'var' && isInLoop(syntax, parent as Node),
      )
    );
  };

  return (kernel) => {
    // The inner of a named function expression's two scopes, so that its own name counts as an outside one.
    const { through } = scopes.acquire(kernel as ESTree.Node, true)!;
    const uses = new Map(through.map((use) => [use.identifier.name, use]));
    const names = [...uses.keys()];
    return { names, reassigned: names.filter((name) => isReassigned(uses.get(name)!)) };
  };
}

function isInLoop(syntax: Syntax, node: Node): boolean {
  for (const ancestor of ancestors(syntax, node)) {
    if (isFunction(ancestor)) break;
    if (/^(For|While|DoWhile)/.test(ancestor.type)) return true;
  }
  return false;
}
