import fc from 'fast-check';
import {
  any,
  array,
  bool,
  copy,
  i32,
  inOut,
  input,
  kernel,
  output,
  real,
  repeat,
  repeatWhile,
  sequence,
  struct,
  u8,
  vec3,
  when,
} from 'tilework';
import { expect, test } from 'vitest';
import { onEveryDevice, widestOf } from '../support/devices.ts';

/** Its result depends on every launch, and on their order. */
const mix = kernel({ state: inOut(i32), salt: i32 }, (i, { state, salt }) => {
  'use kernel';
  state[i] = (state[i] * 31 + salt) % 10007;
});

const indivisible = kernel({ state: input(i32), by: i32, flag: any() }, (i, { state, by, flag }) => {
  'use kernel';
  flag.add(state[i] % by !== 0);
});

const countDown = kernel({ left: inOut(i32) }, (i, { left }) => {
  'use kernel';
  left[i]--;
});

const assign = kernel({ left: output(i32), count: i32 }, (i, { left, count }) => {
  'use kernel';
  left[i] = count;
});

const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 4, depthSize: 'xlarge' },
    fc.record({ salt: fc.nat(99) }),
    fc.record({ parts: fc.array(tie('tree'), { maxLength: 3 }) }),
    fc.record({ times: fc.nat(3), body: tie('tree') }),
    fc.record({ turns: fc.nat(2), condition: tie('tree'), body: tie('tree') }),
    fc.record({ by: fc.integer({ min: 2, max: 3 }), body: tie('tree'), otherwise: fc.option(tie('tree')) }),
  ),
}));

function interpret(node, state) {
  if ('salt' in node) return (state * 31 + node.salt) % 10007;
  if ('parts' in node) return node.parts.reduce((now, part) => interpret(part, now), state);
  if ('times' in node) return interpret({ parts: Array(node.times).fill(node.body) }, state);
  if ('turns' in node)
    return interpret(
      { times: node.turns, body: { parts: [node.body, node.condition] } },
      interpret(node.condition, state),
    );
  return interpret(state % node.by !== 0 ? node.body : (node.otherwise ?? { parts: [] }), state);
}

function build(node, device, state) {
  const inner = (part) => build(part, device, state);
  if ('salt' in node) return mix.over(state.length, { state, salt: node.salt });
  if ('parts' in node) return sequence(...node.parts.map(inner));
  if ('times' in node) return repeat(node.times, inner(node.body));
  if ('turns' in node) {
    const left = device.buffer(i32, 1);
    const condition = sequence(inner(node.condition), countDown.over(1, { left }));
    return sequence(assign.over(1, { left, count: node.turns + 1 }), repeatWhile(condition, left, inner(node.body)));
  }
  const flag = device.buffer(bool, 1);
  const choice = when(flag, inner(node.body), node.otherwise ? inner(node.otherwise) : undefined);
  return sequence(indivisible.over(state.length, { state, by: node.by, flag }), choice);
}

onEveryDevice((open, kind) => {
  const { wide } = widestOf(kind);

  test('a program moves bodies along their velocities', async () => {
    const Body = struct({ position: vec3, velocity: vec3, mass: real });
    const drift = kernel({ bodies: inOut(Body), dt: real }, (i, { bodies, dt }) => {
      'use kernel';
      const body = bodies[i];
      body.position = body.position.add(body.velocity.mul(dt));
    });
    const device = await open();
    const bodies = device.buffer(Body, [{ position: vec3(0, 0, 0), velocity: vec3(1, 2, 3), mass: 1 }]);
    await device.run(repeat(100, drift.over(bodies.length, { bodies, dt: 0.25 })));
    expect((await bodies.read())[0].position).toEqual(vec3(25, 50, 75));
  });

  test('nested programs do what the same control flow does in JavaScript', async () => {
    const device = await open();
    const agrees = fc.asyncProperty(tree, async (node) => {
      const state = device.buffer(i32, new Int32Array(131).fill(1));
      await device.run(build(node, device, state));
      expect(new Set(await state.read())).toEqual(new Set([interpret(node, 1)]));
    });
    await fc.assert(agrees, { seed: 1, numRuns: 150 });
  });

  test('a program can be part of another twice, and can run twice', async () => {
    const device = await open();
    const left = device.buffer(i32, 1);
    const thrice = repeat(3, countDown.over(1, { left }));
    const program = sequence(thrice, repeat(2, thrice));
    await Promise.all([device.run(program), device.run(program)]);
    expect([...(await left.read())]).toEqual([-18]);
  });

  test.each([
    [bool, true, -1],
    [u8, 128, -1],
    [wide, kind === 'webgpu' ? 1e-37 : 1e-300, -1],
    [real, -0, 0],
    [real, Number.NaN, 0],
  ])('a flag is true as it would be in JavaScript (%#)', async (schema, value, expected) => {
    const device = await open();
    const left = device.buffer(i32, 1);
    await device.run(when(device.buffer(schema, [value]), countDown.over(1, { left })));
    expect([...(await left.read())]).toEqual([expected]);
  });

  test.each([
    ['bytes', u8, 1],
    ['vectors', vec3, 3],
    ['arrays', array(array(i32, 3), 2), 6],
    ['structs with long arrays', struct({ on: u8, history: array(real, 1000), at: vec3 }), 1004],
    ['long arrays of structs', array(struct({ at: vec3, rows: array(array(wide, 2), 2) }), 300), 2100],
  ])('copy copies %s', async (_, schema, scalars) => {
    const device = await open();
    const flat = Float64Array.from({ length: 67 * scalars }, (_, k) => k % 251);
    const to = device.buffer(schema, 67);
    await device.run(copy(device.buffer(schema, flat), to));
    expect((await to.read(new Float64Array(flat.length))).findIndex((value, k) => value !== flat[k])).toBe(-1);
  });

  test.each([
    [(d) => d.run(mix), 'what a device runs must be a program, such as myKernel.over(count, { ... }), not a kernel'],
    [() => sequence([sequence()]), 'argument 1 of sequence must be a program'],
    [() => repeat(-1, sequence()), "repeat's count must be a whole number from 0, not -1"],
    [() => repeat(2, () => {}), "repeat's body must be a program"],
    [() => when(true, sequence()), "when's flag must be a buffer of one scalar"],
    [(d) => repeatWhile(sequence(), d.buffer(bool, 2), sequence()), "repeatWhile's flag must be a buffer of one"],
    [(d) => copy(d.buffer(i32, 1), d.buffer(i32, 2)), 'cannot copy a buffer of length 1 into one of length 2'],
    [(d) => copy(d.buffer(i32, 1), d.buffer(u8, 1)), 'cannot copy a buffer of i32 into one of u8'],
    [(d) => copy([1], d.buffer(i32, 1)), 'copy takes two buffers'],
  ])('a bad program names its cause (%#)', async (use, message) => {
    await expect(open().then(use)).rejects.toThrow(message);
  });
});
