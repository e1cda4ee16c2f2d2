/**
 * The *syntax* of a module is its ESTree tree with TypeScript's types erased, and a link from each node to its parent.
 * Offsets are those of the text as written.
 */
import { type ArrowFunctionExpression, type Function, type Node, type Program, parseSync } from 'oxc-parser';
import { type SourceModule, throwFirstError } from './source-error.ts';

export type FunctionNode = Function | ArrowFunctionExpression;

export interface Syntax extends SourceModule {
  readonly program: Program;
  /** Has every node but the program as a key, each before its children. */
  readonly parents: ReadonlyMap<Node, Node>;
}

export function parse(module: SourceModule): Syntax {
  const { program, errors } = parseSync(module.file, module.text, {
    lang: /\.[cm]?ts$/.test(module.file) ? 'ts' : module.file.endsWith('.tsx') ? 'tsx' : 'jsx',
    sourceType: 'unambiguous',
    preserveParens: false,
    range: true,
    // A later step would report these against the rewritten line.
    showSemanticErrors: true,
  });
  throwFirstError(module, errors);
  const parents = new Map<Node, Node>();
  eraseTypes(program, parents);
  return { ...module, program, parents };
}

/** The nodes that enclose `node`, from the nearest outwards. */
export function* ancestors({ parents }: Syntax, node: Node): Generator<Node> {
  for (let parent = parents.get(node); parent; parent = parents.get(parent)) yield parent;
}

export function isFunction(node: Node | undefined): node is FunctionNode {
  const type = node?.type;
  return type === 'FunctionDeclaration' || type === 'FunctionExpression' || type === 'ArrowFunctionExpression';
}

const TYPE_PROPERTIES = new Set([
  'accessibility',
  'abstract',
  'definite',
  'implements',
  'override',
  'readonly',
  'returnType',
  'superTypeArguments',
  'typeAnnotation',
  'typeArguments',
  'typeParameters',
]);

const TYPE_DECLARATIONS = new Set([
  'TSAbstractAccessorProperty',
  'TSAbstractMethodDefinition',
  'TSAbstractPropertyDefinition',
  'TSDeclareFunction',
  'TSIndexSignature',
  'TSInterfaceDeclaration',
  'TSTypeAliasDeclaration',
]);

function eraseTypes(node: Node, parents: Map<Node, Node>): void {
  const keep = (child: unknown): unknown => {
    if (!isNode(child)) return child;
    const kept = unwrap(child);
    parents.set(kept, node);
    eraseTypes(kept, parents);
    return kept;
  };
  // An identifier's span takes in its annotation.
  if (node.type === 'Identifier') node.end = node.start + node.name.length;
  const properties = node as unknown as Record<string, unknown>;
  for (const [key, value] of Object.entries(properties)) {
    if (isTypeProperty(node, key, value)) properties[key] = undefined;
    else if (Array.isArray(value)) properties[key] = value.filter((child) => !isTypeOnly(child)).map(keep);
    else properties[key] = isTypeOnly(value) ? null : keep(value);
  }
}

function isNode(value: unknown): value is Node {
  return typeof value === 'object' && value !== null && 'type' in value;
}

function isTypeProperty(node: Node, key: string, value: unknown): boolean {
  if (key === 'optional') return node.type !== 'MemberExpression' && node.type !== 'CallExpression';
  if (key === 'decorators') return Array.isArray(value) && value.length === 0;
  return TYPE_PROPERTIES.has(key);
}

function isTypeOnly(value: unknown): boolean {
  if (!isNode(value)) return false;
  if (value.type === 'Identifier') return value.name === 'this';
  if (value.type === 'MethodDefinition') return value.value.body === null;
  return TYPE_DECLARATIONS.has(value.type) || ('declare' in value && value.declare === true);
}

function unwrap(node: Node): Node {
  switch (node.type) {
    case 'TSAsExpression':
    case 'TSInstantiationExpression':
    case 'TSNonNullExpression':
    case 'TSSatisfiesExpression':
    case 'TSTypeAssertion':
      return unwrap(node.expression);
    case 'TSParameterProperty':
      return node.parameter;
    case 'TSModuleBlock':
      return { ...node, type: 'BlockStatement' };
    default:
      return node;
  }
}
