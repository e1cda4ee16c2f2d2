/**
 * The *transform* rewrites a module so that each kernel in it carries a capture (see `captured.ts`).
 * It leaves types in place, adds no import and moves no line.
 */
import MagicString from 'magic-string';
import type { Node } from 'oxc-parser';
import { attach, declareAttacher, literalOf, ownNameOf, type Rewrite } from './attach.ts';
import { DIRECTIVE } from './directive.ts';
import { type Excerpt, excerpt } from './excerpt.ts';
import { findKernels } from './find-kernels.ts';
import { type OutsideNames, resolveNames } from './outside-names.ts';
import type { SourceModule } from './source-error.ts';
import { type FunctionNode, parse, type Syntax } from './syntax.ts';

export interface Transformed {
  readonly code: string;
  /** Whether the module imports or exports, and so cannot be CommonJS. */
  readonly hasModuleSyntax: boolean;
  /** The JSON of the source map from `code` to the module as written. */
  sourceMap(source: string): string;
}

/** Gives undefined for a module with no kernel. The extension of `file` tells TypeScript from JavaScript. */
export function captureKernels(module: SourceModule): Transformed | undefined {
  if (!module.text.includes(DIRECTIVE)) return undefined;
  const syntax = parse(module);
  const { kernels, directives } = findKernels(syntax);
  if (kernels.length === 0) return undefined;

  const edits = new MagicString(module.text);
  const rewrite: Rewrite = { syntax, edits, attacher: unusedName(module.text) };
  const outsideNames = resolveNames(syntax);
  for (const { start, end } of directives) edits.remove(start, end);
  for (const kernel of kernels) {
    const capture = captureLiteral(nameOf(syntax, kernel), excerpt(syntax, kernel, directives), outsideNames(kernel));
    attach(rewrite, kernel, `(${ownNameOf(kernel)}) => (${capture})`);
  }
  declareAttacher(rewrite);
  return {
    code: edits.toString(),
    hasModuleSyntax: syntax.program.sourceType === 'module',
    sourceMap: (source) => edits.generateMap({ source, includeContent: true, hires: 'boundary' }).toString(),
  };
}

function unusedName(text: string): string {
  let name = '__tileworkAttach';
  while (text.includes(name)) name += '_';
  return name;
}

function nameOf(syntax: Syntax, kernel: FunctionNode): string {
  if (kernel.id) return kernel.id.name;
  const parent = syntax.parents.get(kernel)!;
  switch (parent.type) {
    case 'VariableDeclarator':
      return spelling(parent.id);
    case 'AssignmentExpression':
    case 'AssignmentPattern':
      return spelling(parent.left);
    case 'AccessorProperty':
    case 'MethodDefinition':
    case 'Property':
    case 'PropertyDefinition':
      return keySpelling(parent.key, parent.computed);
    default:
      return '';
  }
}

function spelling(target: Node): string {
  if (target.type === 'MemberExpression') return keySpelling(target.property, target.computed);
  if (target.type === 'PrivateIdentifier') return `#${target.name}`;
  return target.type === 'Identifier' ? target.name : '';
}

function keySpelling(key: Node, computed: boolean): string {
  if (key.type === 'Literal') return String(key.value);
  return computed ? '' : spelling(key);
}

function captureLiteral(
  name: string,
  { line, source, packedTree }: Excerpt,
  { names, reassigned }: OutsideNames,
): string {
  const items = [name, line, source, packedTree].map(literalOf);
  if (names.length > 0) items.push(`{ ${names.map((outside) => `["${outside}"]: () => ${outside}`).join(', ')} }`);
  if (reassigned.length > 0) items.push(literalOf(reassigned));
  return `[${items.join(', ')}]`;
}
