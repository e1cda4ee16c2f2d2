import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { real } from 'tilework';
import { readFrame } from 'tilework/formats';
import { createSimulation, lattice, lennardJones } from 'tilework/particles';
import { expect, test } from 'vitest';
import { createProject } from '../plugin/project.ts';
import { onEveryDevice } from '../support/devices.ts';
import { forEachPair } from './brute-force.ts';
import { boxOf, plainLennardJones, relativeError, scattered, start, twoParticles } from './samples.ts';

/** It has no Masses, its ids have gaps and are out of order, type 2 is unused, and one atom is outside the box. */
const DATA_FILE = `Three atoms

3 atoms
3 atom types
1000 1010 xlo xhi
0 10 ylo yhi
0 10 zlo zhi

Atoms # atomic

2000000000 1 1000.5 1 1
7 3 999.5 1 1
40 1 1005 5 5
`;

onEveryDevice((open, kind) => {
  // A GPU has no f64, and sums in f32.
  const wide = kind !== 'webgpu';

  test('a sparse data file runs as a promise of a frame, and its fields come in id order', async () => {
    const force = lennardJones({ epsilon: [1, 0, 4], sigma: 1, cutoff: 2.5 });
    const simulation = await start(await open(), readFrame(new Blob([DATA_FILE])), [force]);
    const read = async (field: string) => [...(await simulation.read(field))];
    expect(await read('id')).toEqual([7, 40, 2_000_000_000]);
    expect(await read('type')).toEqual([3, 1, 1]);
    expect(await read('mass')).toEqual([1, 1, 1]);
    expect(await read('position')).toEqual([1009.5, 1, 1, 1005, 5, 5, 1000.5, 1, 1]);
    expect(await read('force')).toEqual([-48, 0, 0, 0, 0, 0, 48, 0, 0]);

    await simulation.write('type', [2, 1, 1]);
    expect((await read('force')).map(Math.abs)).toEqual(Array(9).fill(0));
  });

  test('with no forces, particles fly straight, and calls take effect in order', async () => {
    const particles = { ...twoParticles({ velocity: [3, 0, 0, 0, -1, 0], mass: [2, 6] }), box: boxOf([4, 4, 4]) };
    const simulation = await start(await open(), particles, [], { timestep: 0.25, tiles: 2 });
    const [, positions, observation] = await Promise.all([
      simulation.step(8),
      simulation.read('position'),
      simulation.observe(),
      simulation.step(),
    ]);
    expect([...positions]).toEqual([3, 0, 0, 0, 2, 0]);
    expect(observation).toEqual({
      step: 8,
      time: 2,
      count: 2,
      temperature: 8,
      kineticEnergy: 12,
      potentialEnergy: 0,
      pressure: 0.125,
    });
  });

  test("a simulation's frame starts another that goes the same way", async () => {
    const device = await open({ precision: wide ? 'f64' : 'mixed' });
    const crystal = lattice({ kind: 'bcc', cells: 2, density: 0.8 });
    const first = await start(device, crystal, [plainLennardJones()], { velocities: { temperature: 1 } });
    await first.step(3);
    const second = await start(device, first.frame(), [plainLennardJones()]);
    await Promise.all([first.step(3), second.step(3)]);
    expect(relativeError(await second.read('velocity'), await first.read('velocity'))).toBeLessThan(
      wide ? 1e-12 : 1e-6,
    );
  });

  test.each([
    ['sc', 1, 6, 1],
    ['bcc', 2, 8, Math.sqrt(3) / 2],
    ['fcc', 4, 12, Math.SQRT1_2],
  ] as const)(
    'a lattice of %s cells has its density and its nearest neighbours',
    async (kind, sites, neighbours, gap) => {
      const { count, box, fields } = await lattice({ kind, cells: [2, 3, 1], density: sites / 8, mass: 5 }).load(
        await open(),
      );
      expect([count, box, fields.mass?.[count - 1]]).toEqual([6 * sites, boxOf([4, 6, 2]), 5]);
      const distances: number[] = [];
      forEachPair(fields.position, box, 2.1 * gap, (_i, _j, _separation, distance) => distances.push(distance));
      expect(distances).toEqual(Array(count * neighbours).fill(expect.closeTo(2 * gap, 12)));
    },
  );

  test("seeded velocities have the temperature, no momentum and Maxwell's spread, whatever the tiles", async () => {
    const count = 1200;
    const mass = Array.from({ length: count }, (_, k) => (k % 2 ? 1 : 100));
    const gas = { count, fields: { position: scattered(3 * count, 1, 0, 9), mass } };
    const draw = async (seed: number, tiles: number) => {
      const simulation = await start(await open(), gas, [], {
        units: 'real',
        velocities: { temperature: 300, seed },
        tiles,
      });
      expect((await simulation.observe()).temperature).toBeCloseTo(300, wide ? 9 : 3);
      return [...(await simulation.read('velocity'))];
    };
    const velocities = await draw(5, 1);
    expect(relativeError(await draw(5, 6), velocities)).toBeLessThan(1e-12);
    expect(relativeError(await draw(6, 1), velocities)).toBeGreaterThan(0.5);

    const mean = (of: (speed: number, mass: number, k: number) => number) =>
      velocities.reduce((sum, speed, k) => sum + of(speed, mass[Math.floor(k / 3)], k), 0) / velocities.length;
    for (const axis of [0, 1, 2]) expect(mean((v, m, k) => (k % 3 === axis ? m * v : 0))).toBeCloseTo(0, 12);
    const heat = mean((v, m) => m * v * v);
    // Each bound is about four standard errors.
    expect(Math.abs(mean((v, m) => (m === 1 ? v * v : 0)) / heat - 0.5)).toBeLessThan(0.05);
    expect(Math.abs(mean((v, m) => (m * v * v) ** 2) / heat ** 2 - 3)).toBeLessThan(0.35);
  });

  test.each([0, 1])('%i particles have no temperature, and open space has no pressure', async (count) => {
    const particles = { count, fields: { position: Array(3 * count).fill(0) } };
    const simulation = await start(await open(), particles, [], { velocities: { temperature: 1 } });
    await simulation.step();
    expect(await simulation.observe()).toEqual({
      step: 1,
      time: 0.005,
      count,
      temperature: 0,
      kineticEnergy: 0,
      potentialEnergy: 0,
    });
  });

  test('a slow particle far from the origin moves, in a box and in open space', async () => {
    const fields = { position: [1e5 + 0.1, 3, 3, 1, 1, 1], velocity: [2e-7, -2e-7, 0, 1, 0, 0] };
    for (const box of [boxOf([2e5, 7, 7]), undefined]) {
      const simulation = await start(await open(), { count: 2, box, fields }, [plainLennardJones()]);
      await simulation.step(100);
      const [x, y] = await simulation.read('position');
      // An f32 at x is 80,000 times coarser than the whole way, and an f64 rounds each step by up to 0.7%.
      expect(relativeError([x - fields.position[0], y - 3], [1e-7, -1e-7])).toBeLessThan(0.01);
    }
  });

  test('a field is read into an array of its own kind and length', async () => {
    const force = plainLennardJones();
    const simulation = await start(await open(), twoParticles({ id: [9, 4] }), [force]);
    const into = new Float64Array(8).subarray(1, 7);
    expect(await simulation.read('position', into)).toBe(into);
    expect([...into]).toEqual([0, 0, 0, 1, 0, 0]);
    await expect(simulation.read('position', new Float32Array(6))).rejects.toThrow(
      "the field 'position' is read into a Float64Array of 6, not a Float32Array of 6",
    );
    await expect(simulation.read('tile', new Int32Array(3))).rejects.toThrow(
      'an Int32Array of 2, not an Int32Array of 3',
    );
    expect(simulation.forces).toEqual([force]);
    if (kind !== 'webgpu')
      expect(() => simulation.gpuBuffer('position')).toThrow(
        `webgpu device has GPU buffers, and this one is on ${kind}`,
      );
  });

  test('a bad call is named, and changes nothing', async () => {
    const simulation = await start(await open(), twoParticles({ id: [9, 4] }), []);
    const hash = await simulation.stateHash();
    await expect(simulation.step(1.5)).rejects.toThrow('the number of steps must be a whole number from 0, not 1.5');
    await expect(simulation.read('positions')).rejects.toThrow("no field 'positions'; their fields are: position,");
    await expect(simulation.write('id', [1, 2])).rejects.toThrow("the field 'id' cannot be written");
    await expect(simulation.write('velocity', [1, 2])).rejects.toThrow('has 2 numbers, and 2 particles need 6');
    await expect(simulation.write('mass', [1, 0])).rejects.toThrow(
      'the mass of particle 9 must be a finite number above 0',
    );
    await expect(simulation.write('type', [2, 1])).rejects.toThrow(
      'the type of particle 4 must be a whole number from 1 to 1',
    );
    expect(await simulation.stateHash()).toBe(hash);
    await simulation.dispose();
    await expect(simulation.step()).rejects.toThrow('this simulation has been disposed');
  });
});

test('with no device given, a simulation makes its own and disposes of it', async () => {
  const simulation = await createSimulation({ particles: twoParticles(), forces: [], timestep: 1 });
  await simulation.dispose();
  expect(() => simulation.device.buffer(real, 1)).toThrow('this device has been disposed');
});

test('fromFile starts from the folder of the file that calls it', () => {
  const folder = createProject({
    'my runs #1/50% melt #2.data': DATA_FILE,
    'my runs #1/scene.mjs':
      "import { fromFile } from 'tilework/particles';\nexport default fromFile('50% melt #2.data');",
    'main.mjs': "import source from './my runs %231/scene.mjs';\nconsole.log(String((await source.load()).count));",
  });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(fileURLToPath(new URL('../..', import.meta.url)), join(folder, 'node_modules/tilework'), 'junction');
  const cwd = createProject({});
  expect(execFileSync(process.execPath, [join(folder, 'main.mjs')], { cwd, encoding: 'utf8' })).toBe('3\n');
});
