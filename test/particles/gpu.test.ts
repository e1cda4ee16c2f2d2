/** What only the GPU's engine has, on a real `GPUDevice` at WebGPU's default limits. Spies count its calls. */
import { createDevice, vec3 } from 'tilework';
import { externalForce, lattice, pairForce, type Simulation } from 'tilework/particles';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { openGpuDevice, readGpuBuffer, requireGpu } from '../support/gpu.ts';
import { forEachPair } from './brute-force.ts';
import { boxOf, plainLennardJones, relativeError, scattered, start, twoParticles } from './samples.ts';

beforeEach(requireGpu);

async function openWatched() {
  const gpuDevice = await openGpuDevice();
  const [live, counts] = [new Set<GPUBuffer>(), { readbacks: 0 }];
  const create = gpuDevice.createBuffer.bind(gpuDevice);
  gpuDevice.createBuffer = (descriptor) => {
    const buffer = create(descriptor);
    const [map, destroy] = [buffer.mapAsync.bind(buffer), buffer.destroy.bind(buffer)];
    buffer.mapAsync = (...args) => {
      counts.readbacks++;
      return map(...args);
    };
    buffer.destroy = () => {
      live.delete(buffer);
      return destroy();
    };
    live.add(buffer);
    return buffer;
  };
  const device = await createDevice({ kind: 'webgpu', gpuDevice });
  onTestFinished(() => device.dispose());
  return { device, gpuDevice, live, counts, bytes: () => [...live].reduce((sum, { size }) => sum + size, 0) };
}

const crystal = lattice({ kind: 'fcc', cells: 5, density: 0.8442 });
const hot = { velocities: { temperature: 1.44, seed: 7 } };

/** The force counts a particle's partners and sums their ids. Its last part shows the order of the sum. */
const census = pairForce({ cutoff: 1 }, (separation, _self, other) => {
  'use kernel';
  return { force: vec3(1, other.id, separation.x) };
});

async function expectCensus(simulation: Simulation) {
  const [positions, forces] = [await simulation.read('position'), await simulation.read('force')];
  const expected = new Float64Array(forces.length);
  forEachPair(positions, simulation.box, 1, (i, j) => {
    expected[3 * i] += 1;
    expected[3 * i + 1] += j + 1;
  });
  expect([...forces.keys()].filter((k) => k % 3 < 2 && forces[k] !== expected[k])).toEqual([]);
}

test('the melt reads back once in 50 steps at most, and changed parameters compile nothing', async () => {
  const { device, gpuDevice, counts } = await openWatched();
  const force = plainLennardJones();
  const simulation = await start(device, crystal, [force], hot);
  simulation.gpuBuffer('position');
  await simulation.step(50);
  const compiles = vi.spyOn(gpuDevice, 'createShaderModule');
  for (const [steps, readbacks] of [
    [50, 1],
    [400, 2],
  ]) {
    counts.readbacks = 0;
    await simulation.step(steps);
    expect(counts.readbacks).toBe(readbacks);
  }
  const before = await simulation.observe();
  force.parameters.epsilon = 2;
  expect((await simulation.observe()).potentialEnergy / before.potentialEnergy).toBeCloseTo(2, 5);
  await simulation.step(2);
  expect(compiles).not.toHaveBeenCalled();
});

test('seeded velocities are those of a CPU', async () => {
  const cpu = await createDevice({ kind: 'js' });
  const velocities = [];
  for (const device of [cpu, (await openWatched()).device])
    velocities.push(await (await start(device, crystal, [], hot)).read('velocity'));
  expect(relativeError(velocities[1], velocities[0])).toBeLessThan(1e-6);
});

test('one GPU buffer holds the positions in id order, after every step and write', async () => {
  const { device, gpuDevice } = await openWatched();
  const count = 200;
  const fields = {
    id: Array.from({ length: count }, (_, k) => 1000 - 3 * k),
    position: scattered(3 * count, 1, -20, 20),
    velocity: scattered(3 * count, 2, -5, 5),
  };
  const box = boxOf([9, 5, 7], [-4, 0, 100], [true, false, true]);
  const simulation = await start(device, { count, box, fields }, [census], { timestep: 0.01 });
  const buffer = simulation.gpuBuffer('position');
  const far = scattered(3 * count, 3, 0, 1).map((u, k) => (k % 3 === 1 ? -1e4 * u : u));
  for (const change of [() => simulation.step(0), () => simulation.step(30), () => simulation.write('position', far)]) {
    await change();
    expect([simulation.gpuBuffer('position'), buffer.size]).toEqual([buffer, 16 * count]);
    const shown = new Float32Array(await readGpuBuffer(gpuDevice, buffer)).filter((_, k) => k % 4 < 3);
    const errors = (await simulation.read('position')).map((at, k) => Math.abs(shown[k] / at - 1));
    expect(Math.max(...errors)).toBeLessThan(3e-7);
  }
  expect(simulation.gpuBuffer('position')).toBe(buffer);
  expect(() => simulation.gpuBuffer('mass' as never)).toThrow("only 'position' has a GPU buffer");
});

test('dispose frees every buffer, as does a start that fails', async () => {
  const { device, live } = await openWatched();
  const cycle = async () => {
    const simulation = await start(device, crystal, [plainLennardJones()], hot);
    simulation.gpuBuffer('position');
    await Promise.all([simulation.step(2), simulation.read('tile'), simulation.dispose()]);
    expect(() => simulation.gpuBuffer('position')).toThrow('this simulation has been disposed');
    await expect(start(device, twoParticles({ mass: [1, 1e40] }), [])).rejects.toThrow(
      'on a GPU, the mass of particle 2 must lie between 1e-37 and 1e+37, not 1e+40',
    );
    await device.run({ kind: 'sequence', parts: [] });
    return live.size;
  };
  // The device keeps a few buffers of its own.
  const kept = await cycle();
  expect([kept < 6, await cycle()]).toEqual([true, kept]);
});

test('lists grow as a gas gathers into a clump, with no pair missed and the same bits whenever they do', async () => {
  const { device, bytes } = await openWatched();
  const count = 1500;
  const position = scattered(3 * count, 1, 0, 30);
  const target = scattered(3 * count, 2, 0, 1).map((u, k) => (k < 1500 ? 2 * u : position[k]));
  const fields = { position, velocity: position.map((at, k) => (target[k] - at) / 12), mass: Array(count).fill(1e12) };
  const hashes = [];
  for (const pieces of [[12], Array(12).fill(1)]) {
    const simulation = await start(device, { count, box: boxOf([30, 30, 30]), fields }, [census], { timestep: 1 });
    const before = bytes();
    for (const piece of pieces) await simulation.step(piece);
    await expectCensus(simulation);
    hashes.push([await simulation.stateHash(), await simulation.read('force')]);
    // The clump has some 90,000 entries. As many for every particle as the fullest has would take 2.5 MB.
    if (pieces.length > 1) expect([bytes() - before > 3e5, bytes() - before < 1.5e6]).toEqual([true, true]);
  }
  expect(hashes[1]).toEqual(hashes[0]);
});

test('particles with too many neighbours for a list still meet them all', async () => {
  const count = 2200;
  const position = scattered(3 * count, 1, 0, 0.5).map((at, k) => (k < 300 ? 5 * at : at));
  await expectCensus(await start((await openWatched()).device, { count, fields: { position } }, [census]));
});

test.each([[[]], [[census]]])(
  'ranges widen as particles fall from rest, at the same steps however they are split',
  async (pairs) => {
    const { device } = await openWatched();
    const gravity = externalForce({}, ({ mass }) => {
      'use kernel';
      return { force: vec3(0, -mass / 1024, 0) };
    });
    const hashes = [];
    for (const pieces of [[1000], [1, 6, 0, 500, 493]]) {
      const particles = twoParticles({ position: [0.5, 0, 0, 0, 0, 0], mass: [2 ** 90, 2 ** 91] });
      const simulation = await start(device, particles, [gravity, ...pairs], { timestep: 1 });
      for (const piece of pieces) await simulation.step(piece);
      const fallen = -0.5 * (1000 ** 2 / 1024);
      expect(relativeError(await simulation.read('position'), [0.5, fallen, 0, 0, fallen, 0])).toBeLessThan(1e-12);
      if (pairs.length > 0) expect((await simulation.read('force'))[0]).toBe(1);
      hashes.push(await simulation.stateHash());
    }
    expect(hashes[1]).toBe(hashes[0]);
  },
);

test('forces have the same digits in a box of any size', async () => {
  const { device } = await openWatched();
  const [gap, force] = [1.0546875, (r: number) => 48 * r ** -13 - 24 * r ** -7];
  for (const edge of [7, 1e3, 1e9]) {
    const position = [gap / 2, 0.3 * edge, 1, edge - gap / 2, 0.3 * edge, 1];
    const simulation = await start(device, { ...twoParticles({ position }), box: boxOf([edge, edge, edge]) }, [
      plainLennardJones(),
    ]);
    expect(relativeError(await simulation.read('force'), [force(gap), 0, 0, -force(gap), 0, 0])).toBeLessThan(1e-5);
  }
});

test('a table may be larger than the arguments of a kernel can be', async () => {
  const table = Array.from({ length: 150 }, (_, a) => Array.from({ length: 150 }, (_, b) => 1000 * a + b));
  const lookUp = pairForce({ cutoff: 2, parameters: { table } }, (_separation, self, other, { table }) => {
    'use kernel';
    return { force: vec3(table[self.type - 1][other.type - 1], 0, 0) };
  });
  const simulation = await start((await openWatched()).device, twoParticles({ type: [150, 3] }), [lookUp]);
  table[2][149] = 5;
  expect([...(await simulation.read('force'))]).toEqual([149_002, 0, 0, 5, 0, 0]);
});
