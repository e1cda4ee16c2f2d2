/** Histories outlast everything that the engine does behind the scenes, and nothing but a step advances them. */
import { i32, real, type Vec3, vec3 } from 'tilework';
import { externalForce, hooke, lennardJones, pairForce, type Simulation } from 'tilework/particles';
import { expect, test } from 'vitest';
import { onEveryDevice, precisionsOf } from '../../support/devices.ts';
import { boxOf, expectWithin, relativeError, scattered, start } from '../samples.ts';
import { floorOf, frameOf, shearedBed, tilted } from './samples.ts';

const LAW = { stiffness: 5000, damping: 20, friction: 0.5 };

/** Far too weak to move anything: its forces only report how long each pair has touched, and from whose side. */
const counting = (reciprocal: boolean) =>
  pairForce(
    { gap: 0.1, reciprocal, state: { steps: i32, time: real } },
    (_separation, self, other, _parameters, { state, elapsed }) => {
      'use kernel';
      const next = { steps: state.steps + Number(elapsed > 0), time: state.time + elapsed * self.id };
      return { force: vec3(next.steps, next.time, other.id).mul(1e-15), state: next };
    },
  );

const vectorsOf = (flat: ArrayLike<number>): Vec3[] =>
  Array.from({ length: flat.length / 3 }, (_, k) => vec3(flat[3 * k], flat[3 * k + 1], flat[3 * k + 2]));

onEveryDevice((open, kind) => {
  test.for([true, false])("a user's state follows its pair among sizes 1 to 5 (reciprocal: %s)", async (reciprocal) => {
    const [count, edge, timestep] = [kind === 'js' ? 60 : 300, kind === 'js' ? 11 : 18, 0.02];
    const radius = scattered(count, 1, 0, 1).map((share) => 0.5 + 2 * share ** 6);
    const fields = { position: scattered(3 * count, 2, 0, edge), velocity: scattered(3 * count, 3, -2, 2), radius };
    const particles = { count, box: boxOf([edge, edge, edge], [0, 0, 0], [true, true, false]), fields };
    const simulation = await start(await open(), particles, [counting(reciprocal)], { timestep, tiles: 8 });
    const ages = new Int32Array(count * count);
    for (let step = 1; step <= 30; step++) {
      await simulation.step();
      const points = vectorsOf(await simulation.read('position'));
      const expected = points.map(() => vec3(0, 0, 0));
      for (let a = 0; a < count; a++) {
        for (let b = a + 1; b < count; b++) {
          const { x, y, z } = points[a].sub(points[b]);
          const distance = Math.hypot(x - edge * Math.round(x / edge), y - edge * Math.round(y / edge), z);
          const age = (ages[a * count + b] = distance < radius[a] + radius[b] + 0.1 ? ages[a * count + b] + 1 : 0);
          const report = (self: number, other: number) => vec3(age, age * timestep * (self + 1), other + 1).mul(1e-15);
          if (age === 0) continue;
          expected[a] = expected[a].add(report(a, b));
          expected[b] = expected[b].add(reciprocal ? report(a, b).negate() : report(b, a));
        }
      }
      const flat = expected.flatMap(({ x, y, z }) => [x, y, z]);
      expectWithin('forces', relativeError(await simulation.read('force'), flat), 1e-5);
    }
    expect(ages.filter((age) => age === 30).length).toBeGreaterThan(3);
  });

  test('a law with a cutoff keeps a state for particles that have no size', async () => {
    const bond = pairForce(
      { cutoff: 2, reciprocal: true, state: { length: real } },
      (separation, _a, _b, _, { state }) => {
        'use kernel';
        const length = state.length > 0 ? state.length : separation.length();
        return { force: separation.normalize().mul(length - separation.length()), state: { length } };
      },
    );
    const simulation = await start(await open(), { count: 2, fields: { position: [1.25, 0, 0, 0, 0, 0] } }, [bond]);
    expect(simulation.fields).not.toHaveProperty('radius');
    await simulation.step();
    await simulation.write('position', [11.5, 0, 0, 10, 0, 0]);
    expectWithin('force', relativeError(await simulation.read('force'), [-0.25, 0, 0, 0.25, 0, 0]), 1e-6);
  });

  if (kind === 'js') return;

  const chute = async (threads: number) => {
    const [device, contact] = [await open(kind === 'webgpu' ? {} : { threads }), hooke(LAW)];
    const settings = { walls: [floorOf(contact)], timestep: 0.0006, tiles: 8 };
    return start(device, shearedBed([8, 8, 10]), [contact, tilted(26)], settings);
  };

  test('the bits are the same for any threads and any split of the steps, whatever is asked in between', async () => {
    const [whole, split] = [await chute(1), await chute(3)];
    const { parameters } = split.forces[0] as ReturnType<typeof hooke>;
    await whole.step(100);
    for (const steps of [1, 0, 17, 2, 80]) {
      await split.step(steps);
      await Promise.all([split.observe(), split.read('torque'), split.stateHash()]);
    }
    const hash = await whole.stateHash();
    expect(await split.stateHash()).toBe(hash);

    for (const friction of [0.01, 0.3]) {
      parameters.friction = friction;
      await split.observe();
      expect(await split.stateHash()).toBe(hash);
    }
    (whole.forces[0] as ReturnType<typeof hooke>).parameters.friction = 0.3;
    await Promise.all([whole.step(20), split.step(20)]);
    expect(await split.stateHash()).toBe(await whole.stateHash());

    // A frame has everything but the histories.
    const settings = { walls: whole.walls, timestep: 0.0006 };
    const forgetful = await start(whole.device, await whole.frame(), [...whole.forces], settings);
    const before = await forgetful.stateHash();
    expect(before).not.toBe(await whole.stateHash());
    await forgetful.write('angularVelocity', new Float64Array(3 * whole.count));
    expect(await forgetful.stateHash()).not.toBe(before);
  });

  test('a new split of space, and a write of the same radii or positions, lose no history', async () => {
    // The whole bed moves along an open axis, and so gathers in the last tile.
    const bed = shearedBed([6, 6, 100]);
    const velocity = Array.from(bed.fields.velocity!, (value, k) => (k % 3 === 2 ? value + 2000 : value / 10));
    const device = await open({ precision: precisionsOf(kind).at(-1) });
    const run = (tiles: number) =>
      start(device, { ...bed, fields: { ...bed.fields, velocity } }, [hooke(LAW)], { timestep: 0.0006, tiles });
    const [plain, moved] = [await run(1), await run(4)];
    const tiles = await moved.tiles();
    await Promise.all([plain.step(90), moved.step(90)]);
    if (kind !== 'webgpu') expect(await moved.tiles()).not.toEqual(tiles);
    const hash = await moved.stateHash();
    for (const field of ['radius', 'position']) await moved.write(field, await moved.read(field));
    if (kind !== 'webgpu') expect(await moved.stateHash()).toBe(hash);
    // Forces that are worked out between steps see other velocities, so both must do it.
    await plain.write('mass', await plain.read('mass'));
    await Promise.all([plain.step(10), moved.step(10)]);
    const spins = (simulation: Simulation) => simulation.read('angularVelocity');
    expectWithin('spin', relativeError(await spins(moved), await spins(plain)), kind === 'webgpu' ? 1e-3 : 1e-8);
  });

  test('contact, cohesion and an external force add up, also once the grains have grown', async () => {
    const drag = externalForce({}, ({ velocity, radius }) => {
      'use kernel';
      return { force: velocity.mul(-radius) };
    });
    const [contact, cohesion] = [hooke({ ...LAW, friction: 0 }), lennardJones({ epsilon: 1, sigma: 0.9, cutoff: 1.6 })];
    const [device, particles] = [await open(), shearedBed([7, 7, 4])];
    const all = await start(device, particles, [cohesion, contact, drag], { tiles: 4 });
    const parts = [await start(device, particles, [cohesion]), await start(device, particles, [contact, drag])];
    for (const scale of [1, 1.7]) {
      const radius = Array.from(particles.fields.radius!, (value) => scale * value);
      await Promise.all([all.write('radius', radius), parts[1].write('radius', radius)]);
      const [first, second] = await Promise.all(parts.map((part) => part.read('force')));
      const sum = first.map((force, k) => force + second[k]);
      expectWithin('forces', relativeError(await all.read('force'), sum), 1e-5);
      const [whole, a, b] = await Promise.all([all, ...parts].map((simulation) => simulation.observe()));
      expectWithin('energy', whole.potentialEnergy / (a.potentialEnergy + b.potentialEnergy) - 1, 1e-5);
    }
  });

  test('a grain that is made larger meets one that was far out of reach', async () => {
    const particles = frameOf([0, 5, 20, 30].map((x) => ({ position: [x, 0, 0] })));
    const simulation = await start(await open(), particles, [hooke(LAW)], { tiles: 4 });
    await simulation.write('radius', [19.75, 0.5, 0.5, 0.5]);
    expectWithin('force', (await simulation.read('force'))[6] / (0.25 * LAW.stiffness) - 1, 1e-5);
  });
});
