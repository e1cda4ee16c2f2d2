/**
 * To *attach* a capture is to pass the function through the *attacher*, a small function added after a module's last
 * line. The call goes where it runs before the kernel can be used, and where names resolve as they do in the kernel:
 *
 *     const f = () => {};             const f = attach(() => {}, capture);
 *     { use(f); function f() {} }     { attach(f, capture); use(f); function f() {} }
 *     class A { m() {} }              class A { static { attach(this.prototype.m, capture); } m() {} }
 *     ({ m() {} })                    ({ m: attach(function () {}, capture) })
 *
 * No edit adds or removes a line.
 */
import type MagicString from 'magic-string';
import type { MethodDefinition, Node, ObjectProperty } from 'oxc-parser';
import { CAPTURE_KEY, CAPTURE_VERSION } from './captured.ts';
import { DIRECTIVE } from './directive.ts';
import { SourceError } from './source-error.ts';
import { ancestors, type FunctionNode, type Syntax } from './syntax.ts';

export interface Rewrite {
  readonly syntax: Syntax;
  readonly edits: MagicString;
  /** The attacher's name, which nothing in the module starts with. */
  readonly attacher: string;
}

/** Declares the attacher. It also gives back the name that an anonymous function loses by being an argument. */
export function declareAttacher({ syntax, edits, attacher }: Rewrite): void {
  edits.append(`
function ${attacher}(kernel, describe) {
  const { Object, Symbol } = globalThis;
  const [name, line, source, packedTree, names = {}, reassigned = []] = describe(kernel);
  const capture = { version: ${CAPTURE_VERSION}, file: ${literalOf(syntax.file)}, name, line, source, packedTree, names, reassigned };
  if (!kernel.name) Object.defineProperty(kernel, 'name', { value: name });
  return Object.defineProperty(kernel, Symbol.for('${CAPTURE_KEY}'), { value: capture, configurable: true });
}
`);
}

/** JavaScript for some data, on one line. */
export function literalOf(data: unknown): string {
  return (
    JSON.stringify(data)
      // JavaScript counts these two as line breaks.
      .replace(/[\u2028\u2029]/g, (separator) => `\\u${separator.charCodeAt(0).toString(16)}`)
      // Without the directive's text, code that is already captured takes the fast path through a second transform.
      .replaceAll(DIRECTIVE, DIRECTIVE.replace(' ', '\\x20'))
  );
}

/** A function expression's own name is not in scope beside it, so the attacher passes the function in under that name. */
export function ownNameOf(kernel: FunctionNode): string {
  return (kernel.type === 'FunctionExpression' && kernel.id?.name) || '';
}

/** `describe` is the text of the attacher's arguments after the kernel, on one line. */
export function attach(rewrite: Rewrite, kernel: FunctionNode, describe: string): void {
  const parent = rewrite.syntax.parents.get(kernel)!;
  if (kernel.type === 'FunctionDeclaration') {
    attachToDeclaration(rewrite, kernel, describe);
  } else if (parent.type === 'MethodDefinition' && parent.value === kernel) {
    attachToClassMethod(rewrite, parent, describe);
  } else {
    if (parent.type === 'Property' && parent.method) spellOutMethod(rewrite, parent as ObjectProperty, kernel);
    attachToExpression(rewrite, kernel, describe);
  }
}

/** Text that would continue a call, though it starts a new statement after an arrow function. */
const CONTINUATION = /^(?:\s|\/\/.*(?!.)|\/\*(?:[^*]|\*(?!\/))*\*\/)*(?:[([`+-]|\/(?![/*]))/;

function attachToExpression({ syntax, edits, attacher }: Rewrite, kernel: FunctionNode, describe: string): void {
  const endsStatement = kernel.type === 'ArrowFunctionExpression' && CONTINUATION.test(syntax.text.slice(kernel.end));
  edits.prependRight(kernel.start, `/* @__PURE__ */ ${attacher}(`);
  edits.prependLeft(kernel.end, `, ${describe})${endsStatement ? ';' : ''}`);
}

/** Turns `async m() {}` into `m: async function () {}`, which holds for any key and beside any spread. */
function spellOutMethod({ syntax, edits }: Rewrite, method: ObjectProperty, kernel: FunctionNode): void {
  for (const node of syntax.parents.keys()) {
    if (node.type !== 'Super') continue;
    const home = [...ancestors(syntax, node)].find((outer) => outer.type === 'FunctionExpression');
    if (home === kernel) throw new SourceError(syntax, node, 'a kernel in an object literal cannot use super');
  }
  const modifiers = syntax.text.slice(method.start, method.key.start);
  if (kernel.async || kernel.generator)
    edits.update(method.start, method.key.start, modifiers.replace(/^async|\*/g, ' '));
  edits.appendLeft(kernel.start, ': ');
  edits.prependRight(kernel.start, `${kernel.async ? 'async ' : ''}function${kernel.generator ? '*' : ''} `);
}

function attachToDeclaration({ syntax, edits, attacher }: Rewrite, kernel: FunctionNode, describe: string): void {
  const name = kernel.id?.name ?? `${attacher}Default`;
  if (!kernel.id) {
    const [keywords] = /^[^(<]*/.exec(syntax.text.slice(kernel.start))!;
    edits.appendLeft(kernel.start + keywords.length, ` ${name}`);
  }
  // A declaration is hoisted, so its capture has to be.
  for (const statement of entryStatements(syntax, kernel)) {
    edits.appendLeft(statement.start, `${attacher}(${name}, ${describe}); `);
  }
}

/** The statements at which control can enter the scope that declares `kernel`. */
function entryStatements(syntax: Syntax, kernel: FunctionNode): Node[] {
  const [block, outer] = [...ancestors(syntax, kernel)].filter(({ type }) => !type.startsWith('Export'));
  if (outer?.type === 'SwitchStatement') return outer.cases.flatMap(({ consequent }) => consequent.slice(0, 1));
  if (block.type === 'Program' || block.type === 'BlockStatement' || block.type === 'StaticBlock') {
    return block.body.filter((statement) => !('directive' in statement && statement.directive)).slice(0, 1);
  }
  throw new SourceError(syntax, kernel, 'a kernel must be declared directly in a block', 'Put braces around it.');
}

function attachToClassMethod({ syntax, edits, attacher }: Rewrite, method: MethodDefinition, describe: string): void {
  const { key } = method;
  if (!isRepeatable(key)) {
    const cause = "a kernel method's computed key must be a name or a literal";
    throw new SourceError(syntax, key, cause, 'Put the key in a constant.');
  }
  const written = syntax.text.slice(key.start, key.end).replace(/[\r\n]/g, '');
  const isPrivate = key.type === 'PrivateIdentifier';
  const member = isPrivate || (key.type === 'Identifier' && !method.computed) ? `.${written}` : `[${written}]`;
  const call = `${attacher}(this${method.static || isPrivate ? '' : '.prototype'}${member}, ${describe});`;
  // Only an instance can reach a private method, so a private field's initializer does the attaching.
  const element = isPrivate && !method.static ? `#${attacher}${key.name} = ${call}` : `static { ${call} }`;
  edits.appendLeft(syntax.parents.get(method)!.start + 1, ` ${element}`);
}

/** Whether a key can be evaluated a second time. */
function isRepeatable(key: Node): boolean {
  if (key.type === 'MemberExpression') return isRepeatable(key.object) && isRepeatable(key.property);
  return key.type === 'Identifier' || key.type === 'PrivateIdentifier' || key.type === 'Literal';
}
