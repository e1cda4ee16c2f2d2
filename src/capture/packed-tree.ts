/**
 * A *packed tree* is a syntax tree as a short string, which leaves out whatever its source already says. As JSON, the
 * package's own trees would be a third of a page's download.
 *
 * The string lists whole numbers, most of them one character each. A value starts with a `TAG`, or with the number of
 * a *shape*: a node's type and its keys. Such a node goes on with the tokens to skip before it, the value of each key,
 * and the tokens that are left of it. Any other node is spelled out as an object.
 */

export const TAG = { null: 0, false: 1, true: 2, number: 3, string: 4, array: 5, object: 6, firstShape: 7 } as const;

/** A key after `$` takes its value from the node's text, by `SPELLED`. */
export const SHAPES: readonly (readonly string[])[] = [
  'Identifier $name',
  'Literal $value $raw',
  'Literal value $raw',
  'ThisExpression',
  'CallExpression callee arguments',
  'MemberExpression object property',
  'MemberExpression object property computed',
  'BinaryExpression left operator right',
  'LogicalExpression left operator right',
  'AssignmentExpression operator left right',
  'UnaryExpression operator argument prefix',
  'UpdateExpression operator argument',
  'ConditionalExpression test consequent alternate',
  'ArrayExpression elements',
  'ObjectExpression properties',
  'Property kind key value',
  'Property kind key value shorthand',
  'SpreadElement argument',
  'ArrayPattern elements',
  'ObjectPattern properties',
  'AssignmentPattern left right',
  'ArrowFunctionExpression params body',
  'ArrowFunctionExpression expression params body',
  'FunctionExpression params body',
  'FunctionDeclaration id params body',
  'VariableDeclaration kind declarations',
  'VariableDeclarator id',
  'VariableDeclarator id init',
  'BlockStatement body',
  'ExpressionStatement expression',
  'ReturnStatement',
  'ReturnStatement argument',
  'IfStatement test consequent',
  'IfStatement test consequent alternate',
  'ForStatement init test update body',
  'ForOfStatement left right body',
  'WhileStatement test body',
  'BreakStatement',
  'ContinueStatement',
].map((shape) => shape.split(' '));

export const SPELLED: Readonly<Record<string, (text: string) => unknown>> = {
  $name: String,
  $raw: String,
  $value: Number,
};

/** A number is written as the character `FIRST_DIGIT + number`, after a `~` for each `DIGITS` taken off it. */
export const FIRST_DIGIT = 35;
export const DIGITS = 91;

/** Words, and single marks. Counting in these makes most gaps between nodes 0 or 1. */
export function tokensOf(source: string): { start: number; end: number }[] {
  return Array.from(source.matchAll(/[\w$]+|\S/g), ({ index, 0: text }) => ({
    start: index,
    end: index + text.length,
  }));
}

/** Gives the tree's JSON. */
export function unpackTree(packed: string, source: string): string {
  const tokens = tokensOf(source);
  let at = 0;
  let token = 0;

  const whole = (): number => {
    let total = 0;
    for (; packed[at] === '~'; at++) total += DIGITS;
    return total + packed.charCodeAt(at++) - FIRST_DIGIT;
  };
  // An odd gap leads backwards, as from the key of `{ x }` to its value.
  const skip = (): number => {
    const gap = whole();
    return (token += gap % 2 ? -(gap + 1) / 2 : gap / 2);
  };
  const text = (): string => {
    const length = whole();
    return packed.slice(at, (at += length));
  };
  const list = (item: () => string): string => Array.from({ length: whole() }, item).join();
  const json = (value: unknown): string => (value === Infinity ? '1e999' : JSON.stringify(value));

  function value(): string {
    const tag = whole();
    if (tag <= TAG.true) return json([null, false, true][tag]);
    if (tag === TAG.number) return json(Number(text()));
    if (tag === TAG.string) return json(text());
    if (tag === TAG.array) return `[${list(value)}]`;
    if (tag === TAG.object) return `{${list(() => `${json(text())}:${value()}`)}}`;
    const [type, ...keys] = SHAPES[tag - TAG.firstShape];
    const { start } = tokens[skip()];
    const values = keys.map((key) => (key in SPELLED ? undefined : value()));
    const { end } = tokens[skip() - 1];
    const entries = keys.map(
      (key, k) => `"${key.replace('$', '')}":${values[k] ?? json(SPELLED[key](source.slice(start, end)))},`,
    );
    return `{"type":"${type}",${entries.join('')}"start":${start},"end":${end}}`;
  }
  return value();
}
