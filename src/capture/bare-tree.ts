/**
 * A *bare tree* is the syntax tree of one of the package's own kernels, as a short string that needs no source beside
 * it. It keeps no variable's name and no position, since an error in such a kernel is shown at the user's call of it.
 *
 * It lists the nodes, each before its children. A node is a character for its *form*, followed by what fills the form's
 * blanks. A variable is a character for how many others have been used since it last was, so that like code reads alike.
 */

/**
 * How a node is written, and its fixed properties. A blank is `<key>` for a node, `<key*>` for a list of them,
 * `<key.>` for a name that is no variable's, and `<key#>` for JSON.
 */
export type Form = readonly [type: string, template: string, fixed?: object];

const operators = (type: string, template: string, marks: string, fixed?: object): Form[] =>
  marks.split(' ').map((operator) => [type, template.replace('@', ` ${operator} `), { operator, ...fixed }]);

const declarations = (type: string, template: string): Form[] =>
  ['const', 'let'].map((kind) => [type, `${kind} ${template}`, { kind }]);

/** The commonest come first, and take one character. */
export const FORMS: readonly Form[] = [
  ['Literal', '<value#>'],
  ['MemberExpression', '<object>.<property.>'],
  ['MemberExpression', '<object>[<property>]', { computed: true }],
  ['CallExpression', '<callee>(<arguments*>)'],
  ['ConditionalExpression', '(<test> ? <consequent> : <alternate>)'],
  ['ArrayExpression', '[<elements*>]'],
  ['ObjectExpression', '{<properties*>}'],
  ['Property', '<key.>: <value>', { kind: 'init' }],
  ['ArrayPattern', '[<elements*>]'],
  ['ObjectPattern', '{<properties*>}'],
  ['ArrowFunctionExpression', '(<params*>) => <body>'],
  ['ArrowFunctionExpression', '(<params*>) => <body>', { expression: true }],
  ['FunctionExpression', 'function (<params*>) <body>'],
  ...declarations('VariableDeclaration', '<declarations*>;'),
  ['VariableDeclarator', '<id> = <init>'],
  ['BlockStatement', '{<body*>}'],
  ['ExpressionStatement', '<expression>;'],
  ['ReturnStatement', 'return <argument>;'],
  ['IfStatement', 'if (<test>) <consequent>'],
  ['IfStatement', 'if (<test>) <consequent> else <alternate>'],
  ['ForStatement', 'for (<init>; <test>; <update>) <body>'],
  ...operators('UpdateExpression', '<argument>@', '++ --'),
  ...operators('UnaryExpression', '(@<argument>)', '- !', { prefix: true }),
  ...operators('LogicalExpression', '(<left>@<right>)', '&& || ??'),
  ...operators('AssignmentExpression', '<left>@<right>', '= +='),
  ...operators('BinaryExpression', '(<left>@<right>)', '+ - * / < > <= >= === !== | & << >> >>> ^ % ** in instanceof'),
  ...operators('AssignmentExpression', '<left>@<right>', '-= *= /= %= |= &= ^= <<= >>= >>>= &&= ||= ??='),
  ...operators('UnaryExpression', '(@<argument>)', '+ ~ typeof', { prefix: true }),
  ...operators('UpdateExpression', '@<argument>', '++ --', { prefix: true }),
  ['MemberExpression', '<object>?.<property.>', { optional: true }],
  ['MemberExpression', '<object>?.[<property>]', { optional: true, computed: true }],
  ['CallExpression', '<callee>?.(<arguments*>)', { optional: true }],
  ['ChainExpression', '(<expression>)'],
  ['NewExpression', 'new <callee>(<arguments*>)'],
  ['SequenceExpression', '(<expressions*>)'],
  ['ThisExpression', 'this'],
  ['Super', 'super'],
  ['TemplateLiteral', '`<quasis*><expressions*>`'],
  ['TemplateElement', '<value#>'],
  ['TemplateElement', '<value#>', { tail: true }],
  ['Property', '[<key>]: <value>', { kind: 'init', computed: true }],
  ['Property', '<key>: <value>', { kind: 'init' }],
  ['SpreadElement', '...<argument>'],
  ['RestElement', '...<argument>'],
  ['AssignmentPattern', '<left> = <right>'],
  ['VariableDeclarator', '<id> '],
  ['FunctionDeclaration', 'function <id>(<params*>) <body>'],
  ['ReturnStatement', 'return;'],
  ['ForOfStatement', 'for (<left> of <right>) <body>'],
  ['WhileStatement', 'while (<test>) <body>'],
  ['DoWhileStatement', 'do <body> while (<test>);'],
  ['SwitchStatement', 'switch (<discriminant>) {<cases*>}'],
  ['SwitchCase', 'case <test>: <consequent*>'],
  ['SwitchCase', 'default: <consequent*>'],
  ['LabeledStatement', '<label.>: <body>'],
  ['BreakStatement', 'break;'],
  ['BreakStatement', 'break <label.>;'],
  ['ContinueStatement', 'continue;'],
  ['ContinueStatement', 'continue <label.>;'],
  ['ThrowStatement', 'throw <argument>;'],
];

/** Splits a template into text, and then the key, the kind and the following text of each blank. */
export const BLANK = /<(\w+)([*.#]?)>/;

/** These keep their names, and need no reader. */
export const GLOBALS: readonly string[] = ['Math', 'Array', 'Infinity', 'undefined', 'Error'];

/** `local` and `outside` are a variable's first use. `none` stands for a missing node. */
export const CODE = { end: 0, local: 1, outside: 2, none: 3, firstForm: 4 } as const;

/** A code is a character from here on. A form's takes a `~` first for each `FORM_DIGITS` taken off it. */
export const FIRST_CODE = 35;
export const FORM_DIGITS = 54;

/** The characters after those of forms are for variables, with a `~` first for each `VARIABLE_DIGITS` taken off. */
export const VARIABLE_DIGITS = 37;

/** Ends a name or JSON, in which it and `%` are escaped as in a URL. */
export const TEXT_END = ';';

export interface Unpacked {
  readonly tree: unknown;
  /** One line, made up from the tree, into which its offsets point. */
  readonly source: string;
  /** The made-up names of what the function uses and does not declare, by first use, and without `GLOBALS`. */
  readonly outside: readonly string[];
}

export function unpackBareTree(packed: string): Unpacked {
  const recent = [...GLOBALS];
  const outside: string[] = [];
  let source = '';
  let at = 0;

  const text = (): string => decodeURIComponent(packed.slice(at, (at = packed.indexOf(TEXT_END, at) + 1) - 1));
  const identifier = (name: string): object => {
    const start = source.length;
    source += name;
    return { type: 'Identifier', name, start, end: source.length };
  };
  const variable = (name: string): object => {
    recent.unshift(name);
    return identifier(name);
  };
  const fill: Record<string, () => unknown> = {
    '': node,
    '.': () => identifier(text()),
    '#': () => {
      const json = text();
      source += json;
      return JSON.parse(json);
    },
    '*': () => {
      const items: unknown[] = [];
      while (packed.charCodeAt(at) !== FIRST_CODE + CODE.end) {
        if (items.length > 0) source += ', ';
        items.push(node());
      }
      at++;
      return items;
    },
  };

  function node(): object | null {
    let rounds = 0;
    for (; packed[at] === '~'; at++) rounds++;
    const digit = packed.charCodeAt(at++) - FIRST_CODE;
    if (digit >= FORM_DIGITS) return variable(recent.splice(rounds * VARIABLE_DIGITS + digit - FORM_DIGITS, 1)[0]);
    const code = rounds * FORM_DIGITS + digit;
    if (code === CODE.none) return null;
    if (code < CODE.firstForm) {
      const name = `v${recent.length}`;
      if (code === CODE.outside) outside.push(name);
      return variable(name);
    }
    const [type, template, fixed] = FORMS[code - CODE.firstForm];
    const parts = template.split(BLANK);
    const made: Record<string, unknown> = { type, ...fixed, start: source.length };
    source += parts[0];
    for (let k = 1; k < parts.length; k += 3) {
      made[parts[k]] = fill[parts[k + 1]]();
      source += parts[k + 2];
    }
    made.end = source.length;
    return made;
  }
  return { tree: node(), source, outside };
}
