/** The assembler, against watr's. */
import { createDevice } from 'tilework';
import { createSimulation, lattice, lennardJones, scene } from 'tilework/particles';
import { expect, test, vi } from 'vitest';
import assemble from 'watr/compile';
import { assembleWasm } from '#src/compiler/emit/wasm-binary';
import { OPCODES } from '#src/compiler/emit/wasm-opcodes';
import { WASM } from '#src/devices/cpu/wasm';

const moduleOf = (body, { shared = ' shared', locals = 'i32 i32 v128 f64 f32 f32' } = {}) => `(module
(import "env" "memory" (memory 1 65536${shared}))
(func (export "run") (param $a i32) (param $b i32) (param $c i32) (result i32)
(local ${locals})
${body}
(i32.const 0)))`;

const hex = (bytes) => Buffer.from(bytes).toString('hex');
const expectSame = (text) => expect(hex(assembleWasm(text)), text.slice(0, 300)).toBe(hex(assemble(text)));

test('every instruction has the bytes that watr gives it', () => {
  const names = [...OPCODES.keys()].filter((name) => !/^(block|loop|if|else|end)$/.test(name));
  expect(names.length).toBeGreaterThan(250);
  for (const name of names) {
    const words = [
      /load|store|rmw/.test(name) ? 'offset=300' : '',
      /_lane$|^local|^br|^[if]..\.const/.test(name) ? '0' : '',
      { 'v128.const': 'i32x4 1 -2 3 -2147483648', 'i8x16.shuffle': '31 2 '.repeat(8) }[name] ?? '',
    ];
    expectSame(moduleOf(`(${name} ${words.join(' ')} (local.get $b) (local.get 4))`));
  }
});

test.each([
  ['i32', '0 63 64 -64 -65 8191 8192 2147483647 -2147483648 2147483648 4294967295'],
  ['i64', '32 -1 4294967296 -9223372036854775808'],
  ['f32', `0 -0 nan inf -inf 0.1 ${Math.fround(0.1)} ${2 ** -149} ${Math.fround(3.4e38)}`],
  ['f64', '0 -0 nan inf -inf 0.1 5e-324 1.7976931348623157e+308 -1e+21'],
])('so does an %s constant', (type, values) => {
  for (const value of values.split(' ')) expectSame(moduleOf(`(${type}.const ${value})`));
});

test.each([
  [
    'branches',
    '(block $x (loop (if (local.get 3) (then (br $x)) (else (block $y (br_if 0 (i32.const 1)) (br $x)))) (br 0)))',
  ],
  ['a far branch', `(block $x ${'(block '.repeat(200)}(br $x)${')'.repeat(201)}`],
  [
    'accesses with no offset, and with the greatest',
    '(i32.load (i32.const 0)) (f64.load offset=4294967295 (i32.const 0))',
  ],
  ['a long function', '(local.set 3 (i32.const 1000))'.repeat(50_000)],
  ['a memory that is not shared, and no locals', '', { shared: '', locals: '' }],
  ['many locals', '(local.get 400)', { locals: `${'v128 '.repeat(300)}${'i32 f32 '.repeat(200)}f64` }],
])('so do %s', (_, body, options) => {
  expectSame(moduleOf(body, options));
});

test("so do the particle engine's kernels", async () => {
  const build = vi.spyOn(WASM, 'build');
  const device = await createDevice({ kind: 'wasm', threads: 1 });
  const particles = lattice({ kind: 'fcc', cells: 4, density: 0.8 });
  const forces = [lennardJones({ epsilon: 1, sigma: 1, cutoff: 2.5 })];
  await createSimulation(scene({ particles, forces, timestep: 0.005, steps: 1 }), { device });
  await device.dispose();
  expect(build.mock.calls.length).toBeGreaterThan(5);
  for (const [text] of build.mock.calls) expectSame(text);
});

test('an instruction that it lacks is named', () => {
  expect(() => assembleWasm(moduleOf('(i16x8.add)'))).toThrow('has no instruction i16x8.add');
});
