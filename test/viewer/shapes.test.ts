/** Walls and sizes, as a feed gives them and as the command's page draws them. */
import { once } from 'node:events';
import { createDevice, vec3 } from 'tilework';
import { Box, CappedCylinder, Complement, Moving, Plane, Sphere, Union } from 'tilework/geometry';
import { createSimulation, hooke, wall } from 'tilework/particles';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { viewOptions } from '#src/viewer/options';
import { openPlayer } from '#src/viewer/play/player';
import { simulationReel } from '#src/viewer/play/simulation-reel';
import { startTilework } from '../cli/command.ts';
import { createProject } from '../plugin/project.ts';
import { PATIENTLY, pixelsOf, press, useChromium } from './pages.ts';

const visit = useChromium();
const device = await createDevice({ kind: 'wasm', threads: 1 });
afterAll(() => device.dispose());

const contact = hooke({ stiffness: 1, restitution: 0.5, friction: 0 });
/** They span 1 around the origin, so view coordinates are the scene's. */
const particles = { count: 2, fields: { position: [-0.5, 0, 0, 0.5, 0, 0], radius: [0.05, 0.1], mass: [1, 1] } };
const region = { min: vec3(-1, -1, -1), max: vec3(1, 1, 1) };

async function watch(options, walls = []) {
  const simulation = await createSimulation({ particles, forces: [], walls, timestep: 0.1 }, { device });
  const player = await openPlayer(await simulationReel(simulation), { paused: true, ...options }, String);
  onTestFinished(() => player.close());
  const feed = player.connect();
  const step = async () => {
    feed.send({ type: 'step' });
    for (const before = simulation.time; simulation.time === before; )
      await new Promise((resume) => setTimeout(resume));
    return feed.pull();
  };
  return { first: await feed.pull(), step };
}

/** Where the vertices with these indices are drawn. */
function drawn({ vertices }, indices, placing) {
  const [origin, ...tips] = placing.map((point) => vec3(...point));
  return Array.from(indices, (index) =>
    tips.reduce((sum, tip, axis) => sum.add(tip.sub(origin).mul(vertices[9 * index + axis])), origin),
  );
}

const worst = (points, measure) => points.reduce((most, point) => Math.max(most, Math.abs(measure(point))), 0);

test("draws a wall's sharp edges and corners, once, and again when it changes", async () => {
  const block = new Box({ min: vec3(-0.3, -0.4, -0.9), max: vec3(0.3, 0.4, -0.4) });
  const { first, step } = await watch({}, [wall({ shape: block, contact })]);
  const [[surface], [placing]] = [first.surfaces, first.status.picture.shapes];
  expect(worst(drawn(surface, surface.triangles, placing), (point) => block.distance(point))).toBeLessThan(1e-5);
  const ends = drawn(surface, surface.lines, placing);
  const length = ends.reduce((sum, end, k) => sum + (k % 2 ? end.sub(ends[k - 1]).length() : 0), 0);
  expect(length).toBeCloseTo(4 * (0.6 + 0.8 + 0.5), 1);
  expect(first.status.picture.bounds.low[2]).toBeCloseTo(-0.9, 5);

  expect((await step()).surfaces).toEqual([undefined]);
  block.max = vec3(0.3, 0.4, -0.5);
  expect((await step()).surfaces[0]).toBeDefined();
});

test('keeps up with shapes that move, and contours a rigid one only now and then', async () => {
  const barrel = new CappedCylinder({ start: vec3(0.1, -0.4, 0), end: vec3(0.1, 0.4, 0), radius: 0.7 });
  const drum = new Moving({ shape: new Complement({ shape: barrel }), angularVelocity: vec3(0, 1, 0) });
  const flap = new Moving({
    shape: new Plane({ origin: vec3(0, 0, 0), normal: vec3(0, 0, 1) }),
    angularVelocity: vec3(2, 0, 0),
  });
  const ball = new Moving({ shape: new Sphere({ center: vec3(0, 0, 0), radius: 0.3 }), velocity: vec3(0, 0, 0.5) });
  const shapes = [drum, flap, new Union({ shapes: [ball] })];
  const { first, step } = await watch({ shapes, region });
  const surfaces = [...first.surfaces];
  let drumContours = 0;
  for (let steps = 1; steps <= 6; steps++) {
    const snapshot = await step();
    drumContours += Number(snapshot.surfaces[0] !== undefined);
    for (const [k, shape] of shapes.entries()) {
      surfaces[k] = snapshot.surfaces[k] ?? surfaces[k];
      const some = surfaces[k].triangles.filter((_, at) => at % 50 === 0);
      const points = drawn(surfaces[k], some, snapshot.status.picture.shapes[k]);
      expect(points.length).toBeGreaterThan(20);
      expect(worst(points, (point) => shape.valueAt(point, 0.1 * steps))).toBeLessThan(2e-3);
      // The plane still reaches the region's side, and no further.
      if (shape === flap) expect(Math.abs(worst(points, ({ y, z }) => Math.max(y, z)) - 1)).toBeLessThan(0.06);
    }
  }
  expect(drumContours).toBe(1);
});

test('gives particles their own sizes, unless a radius is set', async () => {
  const { first } = await watch({ shapes: [] }, [wall({ shape: new Box(region), contact })]);
  expect(first.status.picture).toMatchObject({ radius: expect.closeTo(0.1, 6), shapes: [] });
  expect([...first.sizes.subarray(0, 2)]).toEqual([0.5, 1]);
  expect((await watch({ radius: 0.3 })).first).toMatchObject({
    sizes: undefined,
    status: { picture: { radius: 0.3 } },
  });
  expect(() => viewOptions({ shapes: [region] }, 'view')).toThrow('view: shapes.0 must be a shape');
});

test("the command's page draws a moving wall, and grains at their sizes", async () => {
  const scene = `
    import { vec3 } from 'tilework';
    import { Box, Moving } from 'tilework/geometry';
    import { hooke, scene, wall } from 'tilework/particles';
    const lid = new Box({ min: vec3(-1.2, -0.6, 0.5), max: vec3(-0.2, 0.6, 0.7) });
    const contact = hooke({ stiffness: 1, restitution: 0.5, friction: 0 });
    export const view = { paused: true, region: { min: vec3(-2, -1, -1), max: vec3(2, 1, 1) } };
    export default scene({
      particles: { count: 2, fields: { position: [-1, 0, 0, 1, 0, 0], radius: [0.2, 0.4], mass: [1, 1], type: [1, 2] } },
      forces: [],
      walls: [wall({ shape: new Moving({ shape: lid, velocity: vec3(1, 0, 0) }), contact })],
      timestep: 1,
    });`;
  const { child } = startTilework(createProject({ 'scene.ts': scene }), ['view', 'scene.ts', '--device', 'wasm']);
  onTestFinished(() => void child.kill('SIGKILL'));
  const [line] = await once(child.stdout, 'data');
  const page = await visit(String(line).trim().split(' ').at(-1));
  const grey = async () => (await pixelsOf(page)).grey;
  await expect.poll(async () => (await grey()).count, PATIENTLY).toBeGreaterThan(300);
  const before = await grey();
  await press(page, 'Step');
  await expect.poll(async () => (await grey()).left, PATIENTLY).toBeGreaterThan(before.left + 10);
  const after = await grey();

  await page.getByRole('checkbox', { name: 'Shapes' }).uncheck();
  await expect.poll(async () => (await grey()).count, PATIENTLY).toBeLessThan(30);
  const { blue, orange } = await pixelsOf(page);
  expect((orange.bottom - orange.top) / (blue.bottom - blue.top)).toBeCloseTo(2, 0);
  // The wall has moved by half the way from one grain to the other, give or take the perspective.
  expect(Math.abs((after.x - before.x) / (orange.x - blue.x) - 0.5)).toBeLessThan(0.15);
}, 120_000);
