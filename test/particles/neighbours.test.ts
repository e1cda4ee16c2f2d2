import fc from 'fast-check';
import { type Device, vec3 } from 'tilework';
import type { Box } from 'tilework/formats';
import { pairForce, type Simulation } from 'tilework/particles';
import { describe, expect, test } from 'vitest';
import { partition } from '#src/tiles/partition';
import { onEveryDevice, precisionsOf } from '../support/devices.ts';
import { forEachPair } from './brute-force.ts';
import { boxOf, scattered, start } from './samples.ts';

/** The force counts a particle's partners, and sums two hashes of their ids. Small integers add exactly. */
function signature(id: number) {
  'use kernel';
  return vec3(1, (id * 37) % 251, (id * id) % 241);
}
const census = pairForce({ cutoff: 1 }, (_separation, _self, other) => {
  'use kernel';
  return { force: signature(other.id), energy: 1 };
});

/** So heavy that particles move in straight lines. */
const MASS = 1e30;
const ROUNDING = { f64: 1e-9, mixed: 1e-5 };

function startCensus(device: Device, box: Box | undefined, position: number[], tiles?: number) {
  const count = position.length / 3;
  const particles = { count, box, fields: { position, mass: Array(count).fill(MASS) } };
  return start(device, particles, [census], { timestep: 1, tiles });
}

/** Checks that the particles are at `expected`, or at an image of it, and have met just the partners they should. */
async function expectPairs(simulation: Simulation, box: Box | undefined, expected: number[]) {
  const [positions, forces] = [await simulation.read('position'), await simulation.read('force')];
  expect([...(await simulation.read('id'))]).toEqual(Array.from({ length: expected.length / 3 }, (_, k) => k + 1));
  const misplaced = expected.filter((at, k) => {
    const slip = positions[k] - at;
    if (!box?.periodic[k % 3]) return !(Math.abs(slip) <= 1e-12 * (1 + Math.abs(at)));
    const [low, edge] = [box.origin[k % 3], box.vectors[k % 3][k % 3]];
    const inside = positions[k] >= low && positions[k] < low + edge;
    return !(inside && Math.abs(slip - edge * Math.round(slip / edge)) <= 1e-12 * (edge + Math.abs(at)));
  });
  expect(misplaced).toEqual([]);

  const rounding = ROUNDING[simulation.device.precision];
  const [least, most] = [new Float64Array(forces.length), new Float64Array(forces.length)];
  forEachPair(positions, box, 1 + rounding, (i, j, _, distance) => {
    const { x, y, z } = signature(j + 1);
    for (const sums of distance < 1 - rounding ? [least, most] : [most])
      for (const [part, value] of [x, y, z].entries()) sums[3 * i + part] += value;
  });
  expect([...forces.keys()].filter((k) => !(forces[k] >= least[k] && forces[k] <= most[k]))).toEqual([]);
  const partners = [...forces].reduce((sum, value, k) => sum + (k % 3 ? 0 : value), 0);
  expect((await simulation.observe()).potentialEnergy).toBe(partners / 2);
}

/** Puts the particles at `position`, and checks every step of their flight. */
async function fly(
  simulation: Simulation,
  box: Box | undefined,
  position: number[],
  velocity: number[],
  steps: number,
) {
  await simulation.write('position', position);
  await simulation.write('velocity', velocity);
  await expectPairs(simulation, box, position);
  for (let step = 0; step < steps; step++) {
    const before = await simulation.read('position');
    await simulation.step();
    await expectPairs(
      simulation,
      box,
      velocity.map((stride, k) => before[k] + stride),
    );
  }
}

/** The floats on either side of a number, and the number. */
function around(value: number): number[] {
  if (value === 0) return [-Number.MIN_VALUE, -1e-17, 0, Number.MIN_VALUE];
  const [bits] = new BigInt64Array(Float64Array.of(value).buffer);
  return [...new Float64Array(BigInt64Array.of(bits - 1n, bits, bits + 1n).buffer)];
}

const SPACES = [
  { name: 'a cube with a negative origin', box: boxOf([6, 6, 6], [-7.3, -3, -0.1]), tiles: 27 },
  { name: 'a needle thinner than the cutoff', box: boxOf([0.7, 40, 1.9]), tiles: 13 },
  { name: 'a box smaller than the cutoff', box: boxOf([0.9, 0.8, 0.6], [-0.45, 0, 5]), tiles: 3, most: 9 },
  { name: 'a slab that is open along y', box: boxOf([5, 3, 2.1], [0, -1, 0], [true, false, true]), tiles: 8 },
  { name: 'a box far from the origin', box: boxOf([5, 4, 3], [1e6, -3e5, 0.1]), tiles: 5 },
  { name: 'a huge dilute box', box: boxOf([1e6, 1e5, 1e6]), tiles: 6, cloud: 4 },
  { name: 'open space', box: undefined, tiles: 16, cloud: 5 },
];

onEveryDevice((open, kind) => {
  const size =
    kind === 'js' ? { count: 14, runs: 4, steps: 3 } : { count: 90, runs: kind === 'webgpu' ? 6 : 14, steps: 8 };

  describe.each(precisionsOf(kind))('in %s', (precision) => {
    // The precisions differ only in the slots, which the first space has narrow and the last has wide.
    const spaces = precision === 'mixed' ? SPACES : [SPACES[0], SPACES[6]];
    test.each(spaces)('no pair is missed in $name', async ({ box, tiles, cloud, most = Infinity }) => {
      const count = Math.min(size.count, most);
      const origin = box?.origin ?? [0, 0, 0];
      const edges = [0, 1, 2].map((axis) => box?.vectors[axis][axis] ?? 5);
      // A cloud lies around a corner of the box, so that it spans every face.
      const spread = (seed: number, share = 1) =>
        scattered(3 * count, seed, 0, share).map(
          (u, k) => origin[k % 3] + (cloud ? cloud * (u - 0.5) : u * edges[k % 3]),
        );
      const simulation = await startCensus(await open({ precision }), box, spread(0), tiles);

      const [low, high] = [0, 1].map((end) => {
        const [x, y, z] = edges.map((edge, axis) =>
          box?.periodic[axis] ? origin[axis] + end * edge : (end - 0.5) / 0,
        );
        return vec3(x, y, z);
      });
      const { cuts } = await partition({ low, high }, await simulation.read('position'), tiles);
      const faces = edges.map((edge, axis) =>
        [origin[axis], origin[axis] + edge, ...cuts.filter((cut) => cut.axis === axis).map(({ at }) => at)].flatMap(
          around,
        ),
      );
      const placements = {
        spread,
        oneTile: (seed: number) => spread(seed, 0.02),
        onFaces: (seed: number) =>
          scattered(3 * count, seed, 0, 1).map((u, k) => faces[k % 3][Math.floor(u * faces[k % 3].length)]),
        outside: (seed: number) => spread(seed).map((at, k) => at + ((k % 7) - 3) * edges[k % 3]),
      };
      const names = Object.keys(placements) as (keyof typeof placements)[];
      // From speeds that keep the inner lists for some steps to one that crosses every tile.
      const speeds = [0, 0.007, 0.03, 0.2, 17];
      const property = fc.asyncProperty(
        fc.constantFrom(...names),
        fc.constantFrom(...speeds),
        fc.nat(1e6),
        (name, speed, seed) =>
          fly(simulation, box, placements[name](seed), scattered(3 * count, seed + 1, -speed, speed), size.steps),
      );
      const examples = names.map((name, k): [typeof name, number, number] => [name, [17, 0.2, 0, 0.03][k], k + 1]);
      await fc.assert(property, { seed: 1, numRuns: size.runs, examples, endOnFailure: true });
    });

    test('two particles that close in head on meet at the right step, however slowly', async () => {
      const box = boxOf([4, 4, 4]);
      const simulation = await startCensus(await open({ precision }), box, [0.5, 1, 1, 3, 1, 1], 2);
      for (const speed of [0.0101, 0.0399, 0.0749, 0.1499]) {
        for (const gap of [1.0801, 1.3001])
          await fly(simulation, box, [1.2, 1, 1, 1.2 + gap, 1, 1], [speed, 0, 0, -speed, 0, 0], 0.16 / speed + 1);
      }
    });
  });

  test.each([0, 1, 2])('%i particles run, in a box and in open space', async (count) => {
    for (const box of [boxOf([0.9, 3, 3]), undefined]) {
      const position = scattered(3 * count, 1, 0, 0.5);
      await fly(await startCensus(await open(), box, position, 4), box, position, scattered(3 * count, 2, -1, 1), 3);
    }
  });

  test('no pair is missed in boxes of any proportions', async () => {
    const three = <T>(item: fc.Arbitrary<T>) => fc.tuple(item, item, item);
    const boxes = fc
      .tuple(
        three(fc.constantFrom(0.55, 1, 1.3, 2, 2.6, 7, 33)),
        three(fc.integer({ min: -50, max: 50 })),
        three(fc.boolean()),
      )
      .map((parts) => boxOf(...parts));
    const property = fc.asyncProperty(boxes, fc.integer({ min: 1, max: 40 }), fc.nat(1e6), async (box, tiles, seed) => {
      const count = Math.ceil(size.count / 2);
      const position = scattered(3 * count, seed, 0, 1).map(
        (u, k) => box.origin[k % 3] + u * box.vectors[k % 3][k % 3],
      );
      const simulation = await startCensus(await open(), box, position, tiles);
      await fly(simulation, box, position, scattered(3 * count, seed + 1, -0.1, 0.1), size.steps);
    });
    await fc.assert(property, { seed: 2, numRuns: 4, endOnFailure: true });
  });
});
