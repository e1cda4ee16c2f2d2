import type { Device } from 'tilework';
import { lattice, pairForce, type Simulation } from 'tilework/particles';
import { expect, test, vi } from 'vitest';
import { KernelCache } from '#src/devices/cpu/kernel-cache';
import { TiledParticles } from '#src/particles/engine/cpu/tiled-particles';
import { onEveryDevice } from '../support/devices.ts';
import { boxOf, plainLennardJones, relativeError, scattered, start } from './samples.ts';

/** It reads velocities, so it would show forces that were worked out again between steps. */
const drag = pairForce({ cutoff: 1.2 }, (_separation, self, other) => {
  'use kernel';
  return { force: other.velocity.sub(self.velocity).mul(0.1) };
});

const ghost = pairForce({ cutoff: 0.2, reciprocal: true }, (separation) => {
  'use kernel';
  return { force: separation.mul(1e-9) };
});

/** Runs in `pieces`, and looks at the particles in every way between them. */
async function hashAfter(simulation: Simulation, pieces: number[]) {
  for (const piece of pieces) {
    await simulation.step(piece);
    await Promise.all([simulation.observe(), simulation.read('force'), simulation.frame()]);
  }
  return simulation.stateHash();
}

onEveryDevice((open, kind) => {
  const threadsOf = (count: number) => open({ threads: kind === 'js' || kind === 'webgpu' ? 1 : count });

  test('the state is the same for any threads, and however the steps are split', async () => {
    const crystal = lattice({ kind: 'fcc', cells: { js: 2, webgpu: 4 }[kind as string] ?? 6, density: 0.8442 });
    const melt = (device: Device) =>
      start(device, crystal, [plainLennardJones(), drag], {
        velocities: { temperature: 3 },
        tiles: kind === 'js' ? 2 : 11,
      });
    const splits = { 1: [40], 2: Array(40).fill(1), 3: [0, 7, 0, 33], 7: [13, 14, 13] };
    const hashes = [];
    for (const [threads, pieces] of Object.entries(splits))
      hashes.push(await hashAfter(await melt(await threadsOf(Number(threads))), pieces));
    expect(hashes).toEqual(Array(4).fill(hashes[0]));
  });

  test('the hash changes with the last bit of any field', async () => {
    const simulation = await start(
      await open(),
      { count: 2, fields: { position: [1, 1, 1, 1, 1, 1], velocity: Array(6).fill(1) } },
      [],
    );
    const hashes = new Set([await simulation.stateHash()]);
    for (const field of ['position', 'velocity', 'mass']) {
      const values = await simulation.read(field);
      // A GPU's fixed point is as fine as an f64 only to within a few bits.
      values[values.length - 1] += kind === 'webgpu' && field !== 'mass' ? 2 ** -48 : Number.EPSILON;
      await simulation.write(field, values);
      hashes.add(await simulation.stateHash());
    }
    expect(hashes.size).toBe(4);
  });

  // A tile is crowded from 3,000 particles. A GPU never splits space anew.
  if (kind === 'js' || kind === 'webgpu') return;

  test('a gas that gathers in one tile is split anew, with nothing lost and the same bits', async () => {
    const count = 4000;
    const [position, target] = [scattered(3 * count, 1, 0, 40), scattered(3 * count, 2, 2, 8)];
    const velocity = position.map((at, k) => (target[k] - at) / 20);
    const gas = { count, box: boxOf([40, 40, 40]), fields: { position, velocity } };
    const placings = vi.spyOn(TiledParticles, 'place');
    const hashes = [];
    for (const [threads, pieces] of [
      [1, [20]],
      [2, Array(20).fill(1)],
      [7, [9, 8, 3]],
    ] as [number, number[]][]) {
      const simulation = await start(await threadsOf(threads), gas, [ghost], { timestep: 1, tiles: 8 });
      placings.mockClear();
      hashes.push(await hashAfter(simulation, pieces));
      expect(placings).toHaveBeenCalled();
      expect((await simulation.observe()).step).toBe(20);
      expect(relativeError(await simulation.read('position'), target)).toBeLessThan(1e-8);

      // A write can crowd a tile too. The forces are then those of a fresh start.
      const corner = target.map((at) => at + 30);
      placings.mockClear();
      await simulation.write('position', corner);
      expect(placings).toHaveBeenCalled();
      if (threads > 1) continue;
      const fresh = await start(simulation.device, { ...gas, fields: { position: corner } }, [ghost], { tiles: 8 });
      expect(await simulation.read('force')).toEqual(await fresh.read('force'));
    }
    placings.mockRestore();
    expect(hashes).toEqual(Array(3).fill(hashes[0]));
  });

  test('splitting anew compiles nothing', async () => {
    const position = scattered(3 * 4000, 1, 0, 40);
    const simulation = await start(await open(), { count: 4000, fields: { position } }, [ghost], { tiles: 8 });
    const [placings, compiles] = [
      vi.spyOn(TiledParticles, 'place'),
      vi.spyOn(KernelCache.prototype, 'compile' as never),
    ];
    await simulation.write(
      'position',
      position.map((at) => at + 100),
    );
    await simulation.step();
    const counts = [placings.mock.calls.length, compiles.mock.calls.length];
    vi.restoreAllMocks();
    expect(counts).toEqual([1, 0]);
  });
});
