/** The player, through a feed, with no page. */
import { vec3 } from 'tilework';
import { createSimulation, externalForce, lattice, lennardJones } from 'tilework/particles';
import { expect, onTestFinished, test } from 'vitest';
import { controlsOf } from '#src/viewer/play/controls';
import { openPlayer } from '#src/viewer/play/player';
import { simulationReel } from '#src/viewer/play/simulation-reel';
import { onEveryDevice } from '../support/devices.ts';

async function play(scene, device, options) {
  const start = () => createSimulation(scene, { device });
  const reel = await simulationReel(await start(), start);
  const player = await openPlayer(reel, options, String);
  onTestFinished(() => player.close());
  const feed = player.connect();
  const until = async (holds) => {
    for (;;) {
      const { status } = await feed.pull();
      if (holds(status)) return status;
    }
  };
  return { reel, feed, until };
}

onEveryDevice((open) => {
  test('steps with no pull, and watching changes no bit', async () => {
    const scene = {
      particles: lattice({ kind: 'fcc', cells: 2, density: 0.8442 }),
      velocities: { temperature: 1.44 },
      forces: [lennardJones({ epsilon: 1, sigma: 1, cutoff: 1.5 })],
      timestep: 0.005,
    };
    const { reel, feed, until } = await play(scene, await open(), { colorBy: 'force', tileBorders: true });
    expect((await feed.pull()).status.picture.index).toBe(0);
    await expect.poll(() => reel.index, { timeout: 30_000 }).toBeGreaterThan(3);
    await until(({ picture }) => picture.index > 10);
    feed.send({ type: 'pause' });
    const { picture, sample } = await until(({ running }) => !running);

    const unwatched = await createSimulation(scene, { device: await open() });
    await unwatched.step(picture.index);
    expect(await reel.simulation.stateHash()).toBe(await unwatched.stateHash());
    expect(sample.values.temperature).toBe((await unwatched.observe()).temperature);
  });

  test('a part of a vector or of a table holds from the very next step', async () => {
    const push = externalForce(
      { parameters: { along: vec3(1, 0, 0), byType: [1, 1] } },
      ({ type }, { along, byType }) => {
        'use kernel';
        return { force: along.mul(byType[type - 1]) };
      },
    );
    const particles = { count: 2, fields: { position: [0, 0, 0, 1, 0, 0], type: [1, 2] } };
    const { reel, feed, until } = await play({ particles, forces: [push], timestep: 1 }, await open(), {
      paused: true,
    });
    const { controls } = (await feed.pull()).status.setup;
    expect(controls.map(({ part }) => part)).toEqual(['.x', '.y', '.z', '[0]', '[1]']);
    feed.send({ type: 'set', control: 1, value: 2 });
    feed.send({ type: 'set', control: 4, value: -3 });
    feed.send({ type: 'step' });
    expect((await until(({ picture }) => picture.index === 1)).values).toEqual([1, 2, 0, 1, -3]);
    expect([...(await reel.simulation.read('force'))].map((x) => x + 0)).toEqual([1, 2, 0, -3, -6, 0]);
    expect(push.parameters.along.length()).toBe(Math.sqrt(5));
  });
});

test("gives each parameter a range around its value, or the user's", () => {
  const forces = [
    { parameters: { k: 1.65e-21, table: [[0.3, -0.4]], on: true, unset: undefined, large: Array(101).fill(1) } },
    { parameters: { k: 0, hidden: 1 } },
  ];
  const ranges = (sliders) =>
    Object.fromEntries(
      controlsOf(forces, sliders).map(({ control }) => [control.parameter + control.part, control.range]),
    );
  expect(ranges({ hidden: false })).toEqual({
    'forces[0].k': { min: 0, max: 3e-21 },
    'table[0][0]': { min: -0.8, max: 0.8 },
    'table[0][1]': { min: -0.8, max: 0.8 },
    on: undefined,
    'forces[1].k': { min: -1, max: 1 },
  });
  const own = { min: 2, max: 3 };
  expect(ranges({ 'forces[1].k': own, large: own })).toMatchObject({ 'forces[1].k': own, 'large[100]': own });
  expect(() => ranges({ tabel: own })).toThrow("sliders: no force has a parameter 'tabel'; they have: k, table");
});

onEveryDevice(
  (open) => {
    test('the focus is framed, whatever lies outside it', async () => {
      const scene = { particles: { count: 2, fields: { position: [-50, 0, 0, 50, 0, 0] } }, forces: [], timestep: 1 };
      const focus = { min: vec3(-25, -25, -25), max: vec3(25, 25, 25) };
      const { feed } = await play(scene, await open(), { focus, paused: true });
      const { bounds } = (await feed.pull()).status.picture;
      expect(bounds).toEqual({ low: [-0.25, -0.25, -0.25], high: [0.25, 0.25, 0.25] });
    });
  },
  ['js'],
);
