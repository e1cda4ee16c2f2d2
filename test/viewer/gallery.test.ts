/** The built gallery, from a sub-path of a host that sends no isolation headers. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { host } from '../browser/host.ts';
import { PATIENTLY, pixelsOf, shownIndex, useChromium } from './pages.ts';

const visit = useChromium();
const root = mkdtempSync(join(tmpdir(), 'tilework-'));
const open = async (path, before?) => visit(`${await host(root, {})}/some/folder/${path}`, before);

beforeAll(() => {
  const build = ['node_modules/vite/bin/vite.js', 'build', 'examples/gallery', '--outDir', join(root, 'some/folder')];
  execFileSync(process.execPath, build, { stdio: 'pipe', env: { ...process.env, NODE_ENV: 'production' } });
}, 120_000);
afterAll(() => rmSync(root, { recursive: true }));

test.for([
  ['The melt', '32,000'],
  ['Particle life', '50,000'],
  ['Two galaxies', '30,000'],
])('%s runs on wasm where WebGPU is only software', { timeout: 120_000 }, async ([name, count]) => {
  const page = await open('');
  const loaded = await page.locator('img').evaluateAll((images) => images.map((image) => image.naturalWidth > 0));
  expect(new Set(loaded)).toEqual(new Set([true]));
  await page.getByRole('link', { name: new RegExp(`^${name}`) }).click();
  await page.getByText(`${count} particles · wasm, 1 thread`).waitFor();
  await expect.poll(() => shownIndex(page), PATIENTLY).toBeGreaterThan(0);
  await page.getByRole('button', { name: 'Pause' }).dispatchEvent('click');
  const { blue, orange, green } = await pixelsOf(page);
  for (const { count } of [blue, orange, green]) expect(count).toBeGreaterThan(1000);
});

test.for(['hopper', 'drum'])('the %s runs', { timeout: 120_000 }, async (name) => {
  const page = await open(`${name}.html`);
  await expect.poll(() => shownIndex(page), PATIENTLY).toBeGreaterThan(0);
});

test('?device= chooses the device', async () => {
  const page = await open('melt.html?device=abacus');
  expect(await page.getByRole('alert').textContent()).toMatch(/kind must be one of .*abacus/);
});

test("three.js draws the simulation's GPU buffer as it changes", async () => {
  const page = await open('own-scene.html');
  // Balls are coloured by id, and the first half start behind the second. With no positions there would be one ball.
  await expect.poll(async () => (await pixelsOf(page)).orange.count, PATIENTLY).toBeGreaterThan(1000);
  const { orange } = await pixelsOf(page);
  await expect.poll(async () => (await pixelsOf(page)).orange.y, PATIENTLY).toBeGreaterThan(orange.y + 0.5);
}, 120_000);

test('says so where there is no WebGPU', async () => {
  const page = await open('own-scene.html', () => delete Navigator.prototype.gpu);
  expect(await page.getByRole('alert').textContent()).toContain('This example needs WebGPU');
});
