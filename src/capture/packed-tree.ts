/**
 * A *packed tree* is a syntax tree as a short string, which leaves out whatever its source already says. As JSON, the
 * package's own trees would be a third of a page's download.
 *
 * The string lists whole numbers, most of them one character each. A value starts with a `TAG`, or with the number of
 * a *shape*, which is followed by the value of each of its keys. A node's offsets come from walking its shape along the
 * source's tokens. Where that would go wrong, as at a parenthesis, a correction comes before the shape's number.
 * A node that fits no shape is spelled out as an object.
 */

export const TAG = { number: 0, string: 1, array: 2, object: 3, moveStart: 4, moveEnd: 5, firstCommon: 6 } as const;

/** Values that have a tag of their own. */
export const COMMON: readonly unknown[] = [null, false, true, ...'init const let = + - * / < === ++'.split(' ')];

export const FIRST_SHAPE: number = TAG.firstCommon + COMMON.length;

/**
 * A node's type, and then its parts as they are usually written. A word in lower case is a key, and one after `$` takes
 * its value from the node's text. Each `_` stands for a token of the node's own, and `<` goes back by one.
 */
export const SHAPES: readonly (readonly string[])[] = [
  'Identifier $name _',
  'Literal $value $raw _',
  'Literal value $raw _',
  'ThisExpression _',
  'CallExpression callee _ arguments _',
  'MemberExpression object _ property',
  'MemberExpression object _ property _ computed',
  'BinaryExpression left operator right',
  'LogicalExpression left operator right',
  'AssignmentExpression left operator right',
  'UnaryExpression operator argument prefix',
  'UpdateExpression argument operator',
  'ConditionalExpression test _ consequent _ alternate',
  'ArrayExpression _ elements _',
  'ObjectExpression _ properties _',
  'Property kind key _ value',
  'Property kind key < value shorthand',
  'SpreadElement _ _ _ argument',
  'ArrayPattern _ elements _',
  'ObjectPattern _ properties _',
  'AssignmentPattern left _ right',
  'ArrowFunctionExpression _ params _ _ _ body',
  'ArrowFunctionExpression expression _ params _ _ _ body',
  'FunctionExpression _ params _ body',
  'FunctionDeclaration _ id _ params _ body',
  'VariableDeclaration kind _ declarations _',
  'VariableDeclarator id',
  'VariableDeclarator id _ init',
  'BlockStatement _ body _',
  'ExpressionStatement expression _',
  'ReturnStatement _ _',
  'ReturnStatement _ argument _',
  'IfStatement _ _ test _ consequent',
  'IfStatement _ _ test _ consequent _ alternate',
  'ForStatement _ _ init _ test _ update _ body',
  'ForOfStatement _ _ left _ right _ body',
  'WhileStatement _ _ test _ body',
  'BreakStatement _ _',
  'ContinueStatement _ _',
].map((shape) => shape.split(' '));

export const SPELLED: Readonly<Record<string, (text: string) => unknown>> = {
  $name: String,
  $raw: String,
  $value: Number,
};

/** A number is written as the character `FIRST_DIGIT + number`, after a `~` for each `DIGITS` taken off it. */
export const FIRST_DIGIT = 35;
export const DIGITS = 91;

/** A place among a source's *tokens*: its words, numbers and single marks. Packing and unpacking move it alike. */
export class Cursor {
  at = 0;
  readonly tokens: readonly { start: number; end: number; text: string }[];

  constructor(source: string) {
    this.tokens = Array.from(source.matchAll(/\d[\w.]*|[\w$]+|\S/g), ({ index, 0: text }) => ({
      start: index,
      end: index + text.length,
      text,
    }));
  }

  /** Goes over a shape's parts. `visit` handles the value of a key, and gives it. */
  walk(parts: readonly string[], visit: (key: string) => unknown): void {
    for (const part of parts) {
      if (part === '_') this.at++;
      else if (part === '<') this.at--;
      else if (!(part in SPELLED)) {
        const value = visit(part);
        if (part === 'operator') this.at += (value as string).length;
      }
    }
  }

  /** Goes over an array's items, and the comma after each. */
  list<T>(length: number, visit: (index: number) => T): T[] {
    return Array.from({ length }, (_, index) => {
      const item = visit(index);
      if (this.tokens[this.at]?.text === ',') this.at++;
      return item;
    });
  }
}

export function unpackTree(packed: string, source: string): unknown {
  const cursor = new Cursor(source);
  let at = 0;

  const whole = (): number => {
    let total = 0;
    for (; packed[at] === '~'; at++) total += DIGITS;
    return total + packed.charCodeAt(at++) - FIRST_DIGIT;
  };
  const signed = (): number => {
    const number = whole();
    return number % 2 ? -(number + 1) / 2 : number / 2;
  };
  const text = (): string => {
    const length = whole();
    return packed.slice(at, (at += length));
  };

  function value(moveEnd = 0): unknown {
    const tag = whole();
    if (tag === TAG.number) return Number(text());
    if (tag === TAG.string) return text();
    if (tag === TAG.array) return cursor.list(whole(), () => value());
    if (tag === TAG.object) return Object.fromEntries(Array.from({ length: whole() }, () => [text(), value()]));
    if (tag === TAG.moveEnd) return value(signed());
    if (tag === TAG.moveStart) {
      cursor.at += signed();
      return value();
    }
    if (tag < FIRST_SHAPE) return COMMON[tag - TAG.firstCommon];
    const [type, ...parts] = SHAPES[tag - FIRST_SHAPE];
    const node: Record<string, unknown> = { type };
    const { start } = cursor.tokens[cursor.at];
    cursor.walk(parts, (key) => (node[key] = value()));
    cursor.at += moveEnd;
    const { end } = cursor.tokens[cursor.at - 1];
    for (const part of parts) if (part in SPELLED) node[part.slice(1)] = SPELLED[part](source.slice(start, end));
    return Object.assign(node, { start, end });
  }
  return value();
}
