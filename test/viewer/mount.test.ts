/** `mountView` in Chromium, from the bundles, under a policy that allows no inline style or script. */
import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { host, policy } from '../browser/host.ts';
import { createProject } from '../plugin/project.ts';
import { PATIENTLY, pixelsOf, press, shownIndex, useChromium } from './pages.ts';

declare const tw;
declare let view;
declare let simulation;

const visit = useChromium();

const SITE = {
  'index.html':
    '<!doctype html><link rel="icon" href="data:,"><link rel="stylesheet" href="page.css"><main></main><button>Own</button><script type="module" src="page.js"></script>',
  'page.css':
    'body { margin: 0; letter-spacing: 9px } main { height: 400px } aside, canvas { display: none !important }',
  'page.js': `
    import * as core from './tilework.js';
    import * as particles from './particles.js';
    import { Cylinder } from './geometry.js';
    import { mountView } from './viewer.js';
    window.view = window.simulation = undefined;
    window.tw = {
      ...core,
      ...particles,
      Cylinder,
      mountView,
      mount: (subject, options) => (view = mountView(document.querySelector('main'), subject, options)).ready,
      still: (fields, box) => ({ particles: { count: fields.position.length / 3, fields, box }, forces: [], timestep: 1 }),
      melt: () => ({
        particles: particles.lattice({ kind: 'fcc', cells: 4, density: 0.8442 }),
        velocities: { temperature: 1.44 },
        forces: [particles.lennardJones({ epsilon: 1, sigma: 1, cutoff: 2.5 })],
        timestep: 0.005,
      }),
    };`,
};

async function open(before?) {
  const site = createProject(SITE);
  cpSync('dist/browser', site, { recursive: true });
  return visit(await host(site, policy()), before);
}

describe.each(['wasm', 'webgpu'])('on %s', (kind) => {
  test('runs, pauses and steps a simulation, and a slider changes its force', async () => {
    const page = await open();
    await page.evaluate(async (kind) => {
      simulation = await tw.createSimulation(tw.melt(), { device: await tw.createDevice({ kind }) });
      await tw.mount(simulation);
    }, kind);
    await expect.poll(() => shownIndex(page), PATIENTLY).toBeGreaterThan(5);
    await press(page, 'Pause');
    await page.getByRole('button', { name: 'Play' }).waitFor();
    const observe = () => page.evaluate(() => simulation.observe());
    const { step } = await observe();
    await expect.poll(() => shownIndex(page), PATIENTLY).toBe(step);
    expect((await pixelsOf(page)).colored.count).toBeGreaterThan(20_000);

    await press(page, 'Step');
    await expect.poll(() => shownIndex(page), PATIENTLY).toBe(step + 1);
    const before = await observe();
    expect(before.step).toBe(step + 1);
    const plotted = page.getByRole('status', { name: 'temperature' });
    await expect.poll(async () => Number(await plotted.textContent()), PATIENTLY).toBeCloseTo(before.temperature, 3);

    // The energy is in proportion to epsilon, and one step moves the atoms little.
    await page.getByRole('slider', { name: 'epsilon' }).fill('1.5');
    await press(page, 'Step');
    await expect.poll(() => shownIndex(page), PATIENTLY).toBe(step + 2);
    expect((await observe()).potentialEnergy / before.potentialEnergy).toBeCloseTo(1.5, 1);
  }, 120_000);
});

test.for([1, 1e-10])('draws spheres that cut each other, and finds the pointer, with lengths of %s', async (unit) => {
  const page = await open();
  await page.evaluate((unit) => {
    // So far from the origin that an f32 could not tell them apart.
    const position = [1e8, 5, 7, 1e8 + 1, 5, 7, 1e8 + 0.5, 9, 7].map((x) => x * unit);
    const onPointer = (pointer) => (tw.pointer = pointer && { ...pointer.position, pressed: pointer.pressed });
    return tw.mount(tw.still({ position, type: [1, 2, 3] }), { radius: unit, paused: true, onPointer });
  }, unit);
  const { blue, orange, green } = await pixelsOf(page);
  const radius = (green.right - green.left + 1) / 2;
  expect((green.bottom - green.top + 1) / 2 / radius).toBeCloseTo(1, 1);
  expect((blue.y - green.y) / radius).toBeCloseTo(4, 0);
  // They meet half way between their centres. As flat discs, one would cover the other.
  for (const edge of [blue.right, orange.left]) expect(Math.abs(edge - green.x)).toBeLessThan(3);
  expect(await page.getByRole('group', { name: 'Legend' }).textContent()).toBe('123');

  await page.mouse.move(green.x, green.y);
  await page.mouse.down();
  const pointer = () => page.evaluate(() => tw.pointer);
  await expect.poll(pointer, PATIENTLY).toMatchObject({ pressed: true });
  const { x, y, z } = await pointer();
  expect(Math.hypot(x / unit - 1e8 - 0.5, y / unit - 9, z / unit - 7)).toBeLessThan(0.1);
  await page.mouse.up();
  await page.mouse.move(690, 200);
  await expect.poll(pointer, PATIENTLY).toBeUndefined();
});

test('outlines a shape around a flat system', async () => {
  const page = await open();
  await page.evaluate(() => {
    const ring = new tw.Cylinder({ center: tw.vec3(0, 0, 0), axis: tw.vec3(0, 0, 1), radius: 2 });
    return tw.mount(tw.still({ position: [-1, 0, 0, 1, 0, 0], type: [2, 3] }), { shapes: [ring], paused: true });
  });
  const { orange, green, grey } = await pixelsOf(page);
  for (const width of [grey.right - grey.left, grey.bottom - grey.top])
    expect(width / (green.x - orange.x)).toBeCloseTo(2, 0);
});

test('colours by a magnitude and by tile, draws the borders, orbits and resizes', async () => {
  const page = await open();
  await page.evaluate(async () => {
    const frame = await tw.lattice({ kind: 'sc', cells: 6, spacing: 1 }).load(await tw.createDevice());
    // The half at low x is at rest, and the other has the speed 5.
    const velocity = frame.fields.position.map((_, k, all) => (all[k - (k % 3)] < 2.9 ? 0 : [3, 0, -4][k % 3]));
    simulation = await tw.createSimulation(tw.still({ ...frame.fields, velocity }, frame.box), { tiles: 2 });
    await tw.mount(simulation, { paused: true, radius: 0.3 });
  });
  const legend = () => page.getByRole('group', { name: 'Legend' }).textContent();
  expect(await legend()).toBe('|velocity|0 to 5');
  const bySpeed = await pixelsOf(page);
  expect(bySpeed.blue.x).toBeLessThan(bySpeed.orange.x);

  await page.getByRole('combobox', { name: 'Colour' }).selectOption('type');
  await expect.poll(async () => (await pixelsOf(page)).orange.count, PATIENTLY).toBe(0);
  await page.getByRole('combobox', { name: 'Colour' }).selectOption('tile');
  await expect.poll(legend, PATIENTLY).toBe('01');
  const byTile = await pixelsOf(page);
  for (const tile of [byTile.blue, byTile.orange]) expect(tile.count).toBeGreaterThan(byTile.colored.count / 4);
  await page.getByRole('checkbox', { name: 'Tile borders' }).check();
  await expect.poll(async () => (await pixelsOf(page)).grey.count, PATIENTLY).toBeGreaterThan(byTile.grey.count + 200);

  // A drag of half the canvas's height is half a turn.
  await page.getByRole('combobox', { name: 'Colour' }).selectOption('velocity');
  await expect.poll(legend, PATIENTLY).toBe('|velocity|0 to 5');
  await page.mouse.move(100, 200);
  await page.mouse.down();
  await page.mouse.move(300, 200);
  await page.mouse.up();
  const turned = await pixelsOf(page);
  expect(turned.blue.x).toBeGreaterThan(turned.orange.x);

  await page.setViewportSize({ width: 320, height: 420 });
  await press(page, 'Fit');
  const { canvas, colored } = await pixelsOf(page);
  expect(canvas.width).toBe(320);
  expect(await page.locator('canvas').first().getAttribute('width')).toBe('320');
  expect(colored.top).toBeGreaterThan(2);
  expect(colored.bottom).toBeLessThan(canvas.height - 2);
});

test('draws a million particles, down to the last', async () => {
  const page = await open();
  await page.evaluate(() => {
    const position = new Float64Array(3e6).map((_, k) => [Math.floor(k / 3) % 1000, Math.floor(k / 3000), 0][k % 3]);
    const type = new Int32Array(1e6).fill(1).fill(2, 500_000);
    [type[999_999], position[2_999_997]] = [3, 1040];
    return tw.mount(tw.still({ position, type }), { paused: true });
  });
  await page.getByText('1,000,000 particles').waitFor();
  const { blue, orange, green, colored } = await pixelsOf(page);
  expect(orange.count / blue.count).toBeCloseTo(1, 1);
  expect(blue.count).toBeGreaterThan(0.95 * (blue.right - blue.left) * (blue.bottom - blue.top));
  expect(blue.count).toBeGreaterThan(50_000);
  expect(green).toMatchObject({ right: colored.right });
}, 120_000);

test("shows a failure as text, keeps users' text as text, and restarts", async () => {
  const page = await open();
  const markup = '<img src=x onerror=alert(1)>';
  await page.evaluate((title) => tw.mount(tw.melt(), { title, paused: true }), markup);
  expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe(markup);
  const sigma = page.getByRole('spinbutton', { name: 'sigma' });
  await sigma.fill('50');
  await sigma.blur();
  await press(page, 'Play');
  expect(await page.getByRole('alert').textContent()).toMatch(/^step \d+: .*particle \d+/);
  await sigma.fill('1');
  await sigma.blur();
  await press(page, 'Restart');
  await page.getByRole('alert').waitFor({ state: 'hidden' });
  await press(page, 'Step');
  await expect.poll(() => shownIndex(page), PATIENTLY).toBe(1);

  await page.evaluate(() => view.dispose());
  const message = await page.evaluate((colorBy) => tw.mount(tw.melt(), { colorBy }).catch((e) => e.message), markup);
  expect(message).toContain(`there is no field '${markup}' to colour by`);
  expect(await page.getByRole('alert').textContent()).toBe(message);
  expect(await page.locator('img').count()).toBe(0);
  await expect(page.evaluate(() => tw.mountView(null, tw.melt()))).rejects.toThrow('takes an element first, not null');
  await expect(page.evaluate(() => tw.mount(tw.melt(), { color: 'id' }))).rejects.toThrow("there is no option 'color'");
});

test('keeps its styles to itself, and leaves nothing behind', async () => {
  const page = await open();
  const look = () =>
    page.evaluate(() => ({
      markup: document.documentElement.outerHTML,
      sheets: document.styleSheets.length + document.adoptedStyleSheets.length,
      button: getComputedStyle(document.querySelector('body > button')).backgroundColor,
    }));
  const before = await look();
  await page.evaluate(() => tw.mount(tw.melt()));
  expect(await look()).toEqual({ ...before, markup: before.markup.replace('<main>', '<main><div></div>') });
  expect(await page.locator('h1').evaluate((title) => getComputedStyle(title).letterSpacing)).toBe('normal');

  const canvas = await page.locator('canvas').first().elementHandle();
  await page.evaluate(() => Promise.all([view.dispose(), view.dispose()]));
  expect(await canvas.evaluate((gone) => gone.getContext('webgl2').isContextLost())).toBe(true);
  await expect(page.evaluate(() => view.simulation.step())).rejects.toThrow('disposed');
  // This one goes before its scene has started.
  await page.evaluate(() => Promise.all([tw.mount(tw.melt()), view.dispose()]));
  await expect.poll(() => page.workers().length, PATIENTLY).toBe(0);
  expect(await look()).toEqual(before);

  const steps = await page.evaluate(async () => {
    simulation = await tw.createSimulation(tw.melt());
    await tw.mount(simulation);
    await view.dispose();
    const { step } = await simulation.observe();
    await simulation.step(3);
    return (await simulation.observe()).step - step;
  });
  expect(steps).toBe(3);
});
