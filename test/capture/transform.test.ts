import { readFileSync } from 'node:fs';
import { parseSync } from 'oxc-parser';
import { transformSync } from 'oxc-transform';
import { describe, expect, test } from 'vitest';
import { CAPTURE_VERSION, captureOf } from '#src/capture/captured';
import { packTree } from '#src/capture/pack-tree';
import { unpackTree } from '#src/capture/packed-tree';
import { captureKernels } from '#src/capture/transform';

const K = "'use kernel';";

const transform = (text, file = 'scene.ts') => captureKernels({ file, text });

/** Runs a module that assigns to `result`, and gives that. */
function run(text) {
  const { code, errors } = transformSync('scene.ts', captureKernels({ file: 'scene.ts', text }).code, {
    sourceType: 'module',
  });
  expect(errors).toEqual([]);
  const script = code.replace(/^export (default |\{\};)?/gm, '');
  // oxlint-disable-next-line typescript/no-implied-eval
  return new Function(`'use strict'; let result; ${script}\nreturn result;`)();
}

const capture = (text) => captureOf(run(text));

function nodesOf(tree) {
  const nodes = [];
  JSON.parse(tree, (_, value) => {
    if (value?.type) nodes.push(value);
    return value;
  });
  return nodes;
}

const shapeOf = ({ tree }) => JSON.parse(tree, (key, value) => (key === 'start' || key === 'end' ? undefined : value));

describe('a kernel is captured, named and still callable', () => {
  test.each([
    ['an arrow', 'f', `const f = () => { ${K} return 7; }; result = f;`],
    ['an arrow under a cast', 'f', `const f = (<T,>() => { ${K} return 7; }) as Law; result = f;`],
    ['an argument', '', `[result] = Array.of(() => { ${K} return 7; });`],
    ['a function expression', 'own', `result = function own() { ${K} return 7; };`],
    ['a declaration used before it', 'f', `result = Object.freeze(f); function f() { ${K} return 7; }`],
    ['a declaration after a return', 'f', `function g() { return f; function f() { ${K} return 7; } } result = g();`],
    ['a declaration in another case', 'f', `switch (1) { case 0: function f() { ${K} return 7; } case 1: result = f }`],
    ['an export', 'f', `result = f;\nexport function f() { ${K} return 7; }`],
    ['a default export', 'f', `result = f;\nexport default function f() { ${K} return 7; }`],
    ['an overloaded function', 'f', `function f(): 7; function f() { ${K} return 7; } result = f;`],
    ['a member of a namespace', 'f', `namespace N { export function f() { ${K} return 7; } } result = N.f;`],
    ['a method', 'm', `class A { m() { ${K} return 7; } } result = new A().m;`],
    ['a static method', 'm', `class A { static early = (result = A.m); static m() { ${K} return 7; } }`],
    ['a method of a class expression', 'a b', `result = new (class { 'a b'() { ${K} return 7; } })()['a b'];`],
    ['a private method', '#m', `class A { m = this.#m; #m() { ${K} return 7; } } result = new A().m;`],
    ['a class property', 'm', `class A { m = () => { ${K} return 7; } } result = new A().m;`],
    ['an object method', 'm', `result = { m<T>() { ${K} return 7; } }.m;`],
    ['an arrow with no semicolon', 'f', `const f = () => { ${K} return 7 } // comment\n;[result] = [f]`],
    ['an arrow that ends a statement', 'f', `const f = () => { ${K} return 7 } // comment\n[result] = [f]`],
    ['minified code', '', `function g(){return()=>{"use kernel";return 7}}result=g()`],
    ['beside local globals', 'f', `const Object = 1, Symbol = 2, f = () => { ${K} return 7; }; result = f;`],
  ])('%s', (_, name, text) => {
    const kernel = run(text);
    expect(captureOf(kernel)).toMatchObject({ version: CAPTURE_VERSION, name, file: 'scene.ts' });
    expect(kernel.name).toBe(name);
    expect(kernel()).toBe(7);
    expect(String(kernel)).not.toContain('use kernel');
  });

  test('a method with a computed key', () => {
    expect(capture(`const key = Symbol(); class A { [key]() { ${K} } } result = new A()[key];`)).toBeDefined();
    expect(capture(`result = { ['a' + 'b']() { ${K} } }.ab;`)).toBeDefined();
  });

  test('an anonymous default export', async () => {
    const { code } = transform(`export default function() { ${K} return 7; }`, 'scene.js');
    const { default: kernel } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
    expect([captureOf(kernel).name, kernel()]).toEqual(['', 7]);
  });

  test('an async generator method, for the compiler to refuse', () => {
    const kernel = run(`result = { async *m() { ${K} yield 1; } }.m;`);
    expect(shapeOf(captureOf(kernel))).toMatchObject({ async: true, generator: true });
    expect(kernel()[Symbol.asyncIterator]).toBeDefined();
  });

  test('in a test file', () => {
    const kernel = (x) => {
      'use kernel';
      return x * K.length;
    };
    expect(captureOf(kernel).file).toBe('test/capture/transform.test.ts');
    expect(captureOf(kernel).names.K()).toBe(K);
  });
});

describe('the module', () => {
  test('keeps every line where it was', () => {
    const text = `#!/usr/bin/env node\n// 2\nclass A { // 3\n m() { // 4\n ${K} // 5\n "\u2028" } } // 6\nfunction f() { ${K} } // 7`;
    const { code } = transform(text);
    const lines = code.split('\n');
    for (const number of [2, 3, 4, 5, 6, 7]) expect(lines[number - 1]).toMatch(new RegExp(`// ${number}$`));
    expect(code.split('\u2028')).toHaveLength(2);
    expect(code).not.toContain('import');
  });

  test('is not parsed without the directive, so a second transform costs nothing', () => {
    expect(transform('not even ) JavaScript')).toBeUndefined();
    expect(transform(`const f = () => { ${K} };`).code).not.toContain('use kernel');
  });

  test('is left alone if it only mentions the directive', () => {
    expect(transform(`// ${K}\nconst word = ${K}`)).toBeUndefined();
  });

  test('may hold code that was captured before', () => {
    const before = transform(`const f = () => { ${K} };`).code;
    expect(run(`${before}\nresult = [f, () => { ${K} }];`).map(captureOf)).not.toContain(undefined);
  });
});

describe('the tree', () => {
  test("has none of TypeScript's syntax and no parentheses", () => {
    const typed = `result = function <T>(this: Law, a: T, b?: number): number { ${K}
      type Local = T; interface Shape { size: number } declare const ambient: number;
      let c!: number; (c as number) = <number>a + ((b!) satisfies number);
      return g<T>(a?.x!, h<T>, (x: number): number => x); }`;
    const plain = `result = function (a, b) { ${K} let c; c = a + b; return g(a?.x, h, x => x); }`;
    expect(shapeOf(capture(typed))).toEqual(shapeOf(capture(plain)));
    expect(shapeOf(capture(typed))).toEqual(shapeOf(captureOf(run(transformSync('a.ts', plain).code))));
    expect(shapeOf(capture(typed)).params).toEqual(['a', 'b'].map((name) => ({ type: 'Identifier', name })));
  });

  test('holds an inner kernel, which has no capture of its own', () => {
    const outer = run(`result = () => { ${K} return () => { ${K} return 1; }; };`);
    expect(captureOf(outer())).toBeUndefined();
    expect(captureOf(outer).tree).not.toContain('use kernel');
  });

  test('keeps every kind of literal', () => {
    const { tree } = capture(`result = () => { ${K} return [false, null, 1e999, , 5n, /a/g]; };`);
    expect(JSON.parse(tree).body.body[0].argument.elements).toMatchObject([
      { value: false },
      { value: null },
      { value: Infinity },
      null,
      { value: null, bigint: '5' },
      { value: null, regex: { pattern: 'a', flags: 'g' } },
    ]);
  });

  test.each([
    ['CRLF', '// one\r\n\r\n', '\r\n', 3],
    ['a byte order mark', '\uFEFF', '\n', 1],
    ['text beyond ASCII', '// σ 🙂\n', '\n', 2],
  ])('has offsets into source with %s', (_, head, lineBreak, line) => {
    const lines = ['/* ε 🙂 */ result = (σ: number) => {', K, '  return σ * scale;', '}; // tail'];
    const found = capture(head + lines.join(lineBreak) + lineBreak);
    expect(found).toMatchObject({ line, source: lines.join('\n') });
    const spans = nodesOf(found.tree).map(({ start, end }) => found.source.slice(start, end));
    expect(spans.slice(0, 5)).toEqual(['σ', 'σ', 'scale', 'σ * scale', 'return σ * scale;']);
  });
});

describe('a packed tree', () => {
  /** The parser's own tree, without the properties that a capture leaves out. */
  const treeOf = (source) =>
    JSON.stringify(parseSync('a.js', source, { preserveParens: false }).program, function (key, value) {
      return (value === null || value === false) && this.type && key !== 'value' ? undefined : value;
    });

  test.each([
    ['spans that end inside white space', 'f(` a ${b} \\n ${ c }`, tag` `)'],
    ['names and numbers that differ from their text', '\\u0061 = [1_000, 0x1f, .5e-3, "5", σ, 𝒙, { a, b = 1 } = c]'],
    ['long gaps, lists and strings', `f(/* ${'a '.repeat(300)} */ ${'1, '.repeat(300)} "${'~🙂'.repeat(300)}")`],
    ['a whole module', readFileSync('scripts/build.js', 'utf8')],
  ])('gives back %s', (_, source) => {
    const tree = JSON.parse(treeOf(source));
    expect(unpackTree(packTree(tree, source), source)).toEqual(tree);
  });

  test('of another version is left unread, for the compiler to refuse', () => {
    const kernel = Object.assign(() => {}, { [Symbol.for('tilework.capture')]: { version: 0, packedTree: '?' } });
    expect(captureOf(kernel)).toMatchObject({ version: 0, tree: '{}' });
  });
});

describe('names', () => {
  test.each([
    ['globals and outer bindings', 'return Math.PI * a;', ['Math', 'a']],
    ['parameters and locals', 'const b = p; return b;', []],
    ['a name shadowed in one block only', '{ let a = 1; a++; } return a;', ['a']],
    ['hoisted declarations', 'f(v); { var v; } function f() { return arguments; }', []],
    ['a catch parameter', 'try { a(); } catch (e) { e; }', ['a']],
    ['properties', 'return { a, b: p.c, [d]: 1 };', ['a', 'd']],
    ['patterns', 'const { b = a, c: [d] } = p; return b + d;', ['a']],
    ['labels', 'outer: for (;;) break outer;', []],
    ['types', 'const b: Vec<typeof a> = p as Other; return b;', []],
    ['inner functions', 'return (b) => b + p + a;', ['a']],
    ["the function's own name", 'return own(p);', ['own']],
  ])('%s', (_, body, names) => {
    expect(Object.keys(capture(`const a = 1; result = function own(p) { ${K} ${body} };`).names)).toEqual(names);
  });

  test('are read when asked for, from the closure that made the kernel', () => {
    const text = `const make = (a) => function own() { ${K} own(a, later); }; result = [make(1), make(2)]; const later = 3;`;
    const kernels = run(text);
    const values = kernels.map((kernel) => Object.values(captureOf(kernel).names).map((read) => read()));
    expect(values).toEqual([
      [kernels[0], 1, 3],
      [kernels[1], 2, 3],
    ]);
  });

  test.each([
    ['let a = 1; a = 2;', true],
    ['let a = 1; function later() { a++; }', true],
    ['let a; a = 1;', true],
    ['let a; ({ b: [a] } = { b: [1] });', true],
    ['let a; for (a of []);', true],
    ['let a = 1; (a as number) += 1;', true],
    ['var a = 1; var a = 2;', true],
    ['for (var a of []);', true],
    ['function later() { a = 1; }', true],
    ['let a = 1;', false],
    ['var a = 1;', false],
    ['const { a = 1 } = {};', false],
    ['const a = {}; a.b = 1;', false],
    ['let a = 1; { let a; a = 2; } (a) => a++;', false],
    ['for (const a of [1])', false],
  ])('reassigned in `%s`: %s', (module, isReassigned) => {
    expect(capture(`${module} result = () => { ${K} return a; };`).reassigned).toEqual(isReassigned ? ['a'] : []);
  });
});

describe('errors', () => {
  test('show the file, the line and advice', () => {
    expect(() => transform(`function f() {\n  const a = 1;\n  ${K}\n}`)).toThrowErrorMatchingInlineSnapshot(`
      [SyntaxError: scene.ts:3:3: 'use kernel' must be the first statement of a function
          3 |   'use kernel';
            |   ^^^^^^^^^^^^^
         Move it to the top of the body of the function that is to be a kernel.]
    `);
  });

  test.each([
    [`${K} const a = 1;`, "scene.ts:1:1: 'use kernel' must be the first statement of a function"],
    [`function f() { if (a) { ${K} } }`, 'must be the first statement'],
    [`class A { get a() { ${K} } }`, 'a getter cannot be a kernel'],
    [`({ set a(b) { ${K} } })`, 'a setter cannot be a kernel'],
    [`class A { constructor() { ${K} } }`, 'a constructor cannot be a kernel'],
    [`class A { [next()]() { ${K} } }`, 'computed key must be a name or a literal'],
    [`({ m() { ${K} super.m(); } })`, 'cannot use super'],
    [`() => { ${K} let a, a; }`, 'has already been declared'],
    [`() => { ${K} enum E { A } }`, 'cannot declare an enum'],
    [`() => { ${K}\n  const = 1; }`, 'scene.ts:2:9: '],
  ])('%s', (text, message) => {
    expect(() => transform(text)).toThrow(message);
  });
});
