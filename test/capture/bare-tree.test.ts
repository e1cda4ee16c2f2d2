import { readdirSync, readFileSync } from 'node:fs';
import { KernelError, randomBits } from 'tilework';
import { expect, test } from 'vitest';
import { unpackBareTree } from '#src/capture/bare-tree';
import { captureOf } from '#src/capture/captured';
import { plainTree } from '#src/capture/excerpt';
import { findKernels } from '#src/capture/find-kernels';
import { resolveNames } from '#src/capture/outside-names';
import { captureOwnKernels } from '#src/capture/own-transform';
import { packBareTree } from '#src/capture/pack-bare-tree';
import { parse } from '#src/capture/syntax';
import { locationOf } from '#src/compiler/diagnostic';
import { exp } from '#src/math/exponential';

const K = "'use kernel';";

/** A tree with each variable numbered by its first use, in an order that no packing affects. */
function canonical(tree, outside) {
  const numbers = new Map();
  const copy = (node, isVariable = true) => {
    if (Array.isArray(node)) return node.map((item) => copy(item));
    if (!node?.type) return node;
    if (node.type === 'Identifier') {
      if (!isVariable) return node.name;
      if (!numbers.has(node.name)) numbers.set(node.name, numbers.size);
      return [numbers.get(node.name), outside.indexOf(node.name)];
    }
    const keys = Object.keys(node).filter((key) => !/^(start|end|raw|shorthand|method)$/.test(key));
    const present = keys.filter((key) => node[key] !== null || key === 'value').sort();
    return present.map((key) => [key, copy(node[key], node.computed || !/^(key|property|label)$/.test(key))]);
  };
  return copy({ ...tree, id: null, type: tree.type.replace('Declaration', 'Expression') });
}

/** Gives what each kernel of the module unpacks to. */
function expectRoundTrips(module) {
  const syntax = parse(module);
  const { kernels, directives } = findKernels(syntax);
  const outsideNames = resolveNames(syntax);
  return kernels.map((kernel) => {
    const tree = plainTree(kernel, directives, (offset) => offset);
    const { packed, outside } = packBareTree(module, tree, outsideNames(kernel).names);
    const found = unpackBareTree(packed);
    expect(JSON.stringify(canonical(found.tree, found.outside))).toBe(JSON.stringify(canonical(tree, outside)));
    return found;
  });
}

test("each of the package's kernels comes back, but for the names of its variables", () => {
  const modules = readdirSync('src', { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.ts'))
    .map((file) => ({ file, text: readFileSync(`src/${file}`, 'utf8') }))
    .filter(({ text }) => text.includes(K));
  expect(modules.flatMap(expectRoundTrips).length).toBeGreaterThan(200);
});

test('so does one with many variables, holes, labels, and the characters that the format uses', () => {
  const names = Array.from({ length: 200 }, (_, k) => `a${k}`).join();
  const text = `(${names}) => { ${K} all: for (;;) { const [, b] = [${names}]; f(';%3B~#', \`\${b};\`, null); break all; } }`;
  expect(expectRoundTrips({ file: 'a.ts', text })[0].outside).toHaveLength(1);
});

test('the source that is made up tells apart expressions that differ only in their grouping', () => {
  const [{ source }] = expectRoundTrips({ file: 'a.ts', text: `(a) => { ${K} Array(a * (a + 1), a * a + 1); }` });
  expect(source).toMatch(/Array\(\((\w+) \* \(\1 \+ 1\)\), \(\(\1 \* \1\) \+ 1\)\)/);
});

test.each([
  ['syntax with no form', `() => { ${K}\n return 1e999; }`, 'src/a.ts:2:9: a bare tree has no form for this'],
  ['a name that is reassigned', `let a; a = 1; () => { ${K} return a; }`, 'this uses a, which is reassigned'],
])('the build refuses %s', (_, text, message) => {
  expect(() => captureOwnKernels('a.ts', text)).toThrow(message);
});

test("an error in the package's own code names the function's file and line", () => {
  const lines = readFileSync('src/math/random.ts', 'utf8').split('\n');
  const line = lines.findIndex((text) => text.includes('function randomBits(')) + 1;
  const error = new KernelError(locationOf(captureOf(randomBits)), 'the cause');
  expect(error.message).toBe(`tilework/src/math/random.ts:${line}: the cause`);
});

test("in the GPU's engine, a kernel loses its body unless the host can reach it", () => {
  const text = `export function shared() { ${K} return ofShared(); }
    function ofShared() { ${K} return deep() + 101; }
    const deep = () => { ${K} return 102; };
    const ofHost = () => { ${K} return 103; };
    function inner() { ${K} return 104; }
    export const both = [[1].map(ofHost), kernel({}, () => { ${K} return inner() + ofHost() + 105; })];`;
  const bodiesIn = (path) =>
    captureOwnKernels(path, text)
      .match(/10\d(?=; \})/g)
      .join();
  expect(bodiesIn('particles/engine/gpu/a.ts')).toBe('101,102,103');
  expect(bodiesIn('particles/engine/cpu/a.ts')).toBe('101,102,103,104,105');
});

test('a kernel with no body says so if it is called', () => {
  expect(() => exp(1)).toThrow(/exponential.ts:\d+: this kernel is compiled only/);
});
