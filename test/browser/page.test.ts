/** The packed package in Chromium. It is one file, so that it packs once. In a page, `user` holds every export. */
import { readdirSync, readFileSync, rmSync, writeFileSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import * as esbuild from 'esbuild';
import { chromium } from 'playwright-core';
import * as vite from 'vite';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { createRoot, installPacked, runIn } from '../package/packed.ts';
import { launchChromium } from '../support/browser.ts';
import { findProgram, requirePrograms } from '../support/requirements.ts';
import { BUILDS, viteConfig } from './builds.ts';
import { host, ISOLATION, policy } from './host.ts';

declare const user;

const root = createRoot();
const project = join(root, 'project');
const bundles = join(project, 'node_modules/tilework/dist/browser');
const sites = {};
let inNode;
let browser;

beforeAll(() => {
  installPacked('test/browser/project', project);
  inNode = JSON.parse(runIn(project, process.execPath, ['--import', 'tilework/register', 'in-node.ts']));
}, 120_000);

afterAll(async () => {
  await browser?.close();
  rmSync(root, { recursive: true });
});

async function siteBy(bundler) {
  const site = join(project, `site-${bundler}`);
  await (sites[bundler] ??= BUILDS[bundler](project, site));
  return site;
}

/** The test fails if the page reports an error, a breach of its policy included, unless `troubled`. */
async function visit(url, { before = () => {}, troubled = false, within = null } = {}) {
  const page = await (within ?? (browser ??= await launchChromium())).newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  onTestFinished(async () => {
    await page.close();
    if (!troubled) expect(errors).toEqual([]);
  });
  await page.addInitScript(before);
  await page.goto(url);
  await expect.poll(() => page.evaluate(() => 'user' in globalThis), { timeout: 20_000 }).toBe(true);
  return page;
}

const open = async (headers, options?) =>
  visit(await host(await siteBy('esbuild'), { ...policy(), ...headers }), options);

async function expectNodesResults(page, options = {}) {
  const found = await page.evaluate((options) => user.results(options), options);
  // A bundler shows the path from its own working folder.
  expect({ ...found, failure: found.failure.replace(/^\S*own\.ts/, 'own.ts') }).toEqual(inNode.own);
}

/** With PRINT_SIZES=1 it also prints the size, for docs/browser.md. */
function expectSmall(name, scripts) {
  const size = scripts.reduce((total, script) => total + gzipSync(script).length, 0);
  if (process.env.PRINT_SIZES) console.log(name, size);
  expect(size).toBeLessThanOrEqual(150_000);
}

describe('the download', () => {
  test('of the core and the particle engine, as one file with every device, is at most 150 KB gzipped', async () => {
    const contents = `export * from 'tilework';
      export { createSimulation, lattice, lennardJones, pairForce, scene } from 'tilework/particles';`;
    const { outputFiles } = await esbuild.build({
      stdin: { contents, resolveDir: project },
      bundle: true,
      minify: true,
      format: 'esm',
      write: false,
    });
    expectSmall('one file', [outputFiles[0].contents]);
  });

  test.for(['wasm', 'webgpu'])(
    'of a page with every export, which simulates on %s, is at most 150 KB gzipped',
    async (kind, context) => {
      requirePrograms(context, 'chromium');
      const site = await siteBy('vite');
      const page = await visit(await host(site, {}));
      await page.evaluate((kind) => user.results({ kind }), kind);
      const urls = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
      const scripts = urls
        .filter((url) => url.endsWith('.js'))
        .map((url) => readFileSync(join(site, new URL(url).pathname)));
      expect(scripts.length).toBeGreaterThan(1);
      expectSmall(kind, scripts);
    },
  );

  test('by script tags has the licences of the packages in it', () => {
    const notices = readFileSync(join(bundles, 'LICENSES.txt'), 'utf8');
    for (const path of ['three/LICENSE', 'valibot/LICENSE.md'])
      expect(notices).toContain(readFileSync(`node_modules/${path}`, 'utf8'));
  });

  test('has no eval', () => {
    const scripts = readdirSync(bundles, { recursive: true }).filter((path) => path.endsWith('.js'));
    expect(scripts).toEqual(expect.arrayContaining(['tilework.js', 'particles.js', 'formats.js', 'viewer.js']));
    for (const path of scripts)
      expect(/\b(eval|Function)\(/.exec(readFileSync(join(bundles, path), 'utf8'))?.[0], path).toBeUndefined();
  });
});

test("Node's results, which the pages must match, are right", () => {
  const { heights, total, failure, observed } = inNode.own;
  for (const [i, height] of heights.entries()) expect(height).toBeCloseTo(2 + Math.sin(0.01 * i), 5);
  expect(total).toBeCloseTo(2000 + (Math.sin(5) * Math.sin(4.995)) / Math.sin(0.005), 2);
  const lines = readFileSync(join(project, 'own.ts'), 'utf8').split('\n');
  const line = lines.indexOf('  to[i] = from[i + 1];') + 1;
  expect(failure).toContain(`own.ts:${line}:11: index 1000 is out of range for from`);
  expect(observed).toMatchObject({ step: 40, count: 4000 });
});

describe.each([
  ['an isolated page', ISOLATION, true],
  ['a plain page', {}, false],
])('in %s', (_, headers, isolated) => {
  beforeEach((context) => requirePrograms(context, 'chromium'));

  test("vite dev gives Node's bits, and its error at the user's line", async () => {
    const server = await vite.createServer({
      ...(await viteConfig(project)),
      server: { host: '127.0.0.1', port: 0, headers },
    });
    onTestFinished(() => server.close());
    const page = await visit((await server.listen()).resolvedUrls.local[0]);
    await expectNodesResults(page);
    expect(readdirSync(join(project, 'node_modules/.vite/deps'))).toContain('tilework_particles.js');
  });

  test.each(Object.keys(BUILDS))('a minified build by %s does too, under a strict policy', async (bundler) => {
    await expectNodesResults(await visit(await host(await siteBy(bundler), { ...policy(), ...headers })));
  });

  test('a script tag loads it from another origin', async () => {
    const cdn = await host(bundles, { 'Access-Control-Allow-Origin': '*' });
    const site = join(root, `tags-${isolated}`);
    cpSync(join(project, 'public'), site, { recursive: true });
    writeFileSync(
      join(site, 'index.html'),
      `<!doctype html><link rel="icon" href="data:,"><script type="module" nonce="a">
        import * as tilework from '${cdn}/tilework.js';
        import * as particles from '${cdn}/particles.js';
        import { meltHash } from './melt.js';
        globalThis.user = { melt: () => meltHash({ ...tilework, ...particles }) };
      </script>`,
    );
    const scripts = `'self' 'nonce-a' 'wasm-unsafe-eval' ${cdn}`;
    const page = await visit(await host(site, { ...policy({ scripts }), ...headers }));
    expect(await page.evaluate(() => user.melt())).toBe(inNode.melt);
  });

  test(isolated ? 'a device has the threads that were asked for' : 'a device has one worker', async () => {
    const page = await open(headers);
    const found = await page.evaluate(async () => {
      user.device = await user.createDevice({ threads: 3 });
      return [typeof SharedArrayBuffer, user.device.kind, user.device.threads];
    });
    expect(found).toEqual(isolated ? ['function', 'wasm', 3] : ['undefined', 'wasm', 1]);
    await expect.poll(() => page.workers().length, { timeout: 20_000 }).toBe(found[2]);
  });

  test('arrays keep their contents as they and the memory grow', async () => {
    const page = await open(headers);
    const wrong = await page.evaluate(async () => {
      const { createDevice, extend, i32, sequence } = user;
      const device = await createDevice();
      const values = device.tileBuffer(i32, [0, 3, 10]);
      await device.run(
        sequence(extend.over(3, { values, from: 0, to: 50 }), extend.over(3, { values, from: 50, to: 1e6 })),
      );
      await values.tile(2).write([-1, -2], 7);
      const tiles = await Promise.all([0, 1, 2].map((tile) => values.tile(tile).read()));
      values.dispose();
      await device.run(sequence());
      const fresh = await device.buffer(i32, 1e6).read();
      return [
        ...tiles.map((found, tile) => found.subarray(0, 1e6).filter((value, k) => value !== tile + k)),
        fresh.filter(Boolean),
      ].map((found) => [...found]);
    });
    expect(wrong).toEqual([[], [], [-1, -2], []]);
  });

  test('the page handles events during an endless run, makes a buffer, and stops the run by a signal', async () => {
    const page = await open(headers);
    const found = await page.evaluate(async () => {
      const { add, createDevice, i32, repeat } = user;
      const device = await createDevice();
      const values = device.buffer(i32, 1000);
      const endless = repeat(2 ** 50, add.over(1000, { values, amount: 1 }));
      await device.run(add.over(1000, { values, amount: 0 }));
      const stop = new AbortController();
      const running = device.run(endless, { signal: stop.signal }).catch((reason) => reason);
      for (let frame = 0; frame < 20; frame++) await new Promise(requestAnimationFrame);
      const late = device.buffer(i32, 4e6);
      for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame);
      stop.abort('enough');
      const reason = await running;
      await device.run(add.over(4e6, { values: late, amount: 2 }));
      return { reason, ran: (await values.read())[0] > 0, late: [...new Set(await late.read())] };
    });
    expect(found).toEqual({ reason: 'enough', ran: true, late: [2] });
  });

  test('the page has a turn between the compiles of any two kernels', async () => {
    const page = await open(headers);
    const turns = await page.evaluate(async () => {
      const { port1, port2 } = new MessageChannel();
      const { compile } = WebAssembly;
      const turns = [];
      let turn = 0;
      port1.onmessage = () => port2.postMessage(turn++);
      port2.postMessage(turn);
      WebAssembly.compile = (bytes) => {
        turns.push(turn);
        return compile(bytes);
      };
      await user.createSimulation(user.softSpheres());
      port1.close();
      return turns;
    });
    expect(turns.length).toBeGreaterThan(5);
    expect(new Set(turns).size).toBe(turns.length);
  });

  test('two simulations run side by side, and a changed parameter holds in one from its next step, with no compile', async () => {
    const page = await open(headers, { before: countCompiles });
    const found = await page.evaluate(async () => {
      const scenes = [user.softSpheres(), user.softSpheres()];
      const both = await Promise.all(scenes.map((scene) => user.createSimulation(scene)));
      await Promise.all(both.map((simulation) => simulation.step(39)));
      const before = globalThis.compiles;
      scenes[1].forces[0].parameters.strength = 0;
      await Promise.all(both.map((simulation) => simulation.step(1)));
      const compiles = [before > 0, globalThis.compiles - before];
      return {
        compiles,
        hash: await both[0].stateHash(),
        pushed: (await both[1].read('force')).some(Boolean),
        other: await both[1].stateHash(),
      };
    });
    expect(found).toMatchObject({ compiles: [true, 0], hash: inNode.own.hash, pushed: false });
    expect(found.other).not.toBe(found.hash);
  });

  test('150 devices, made and disposed, leave no worker, URL or memory, though their buffers are in reach', async () => {
    const page = await open(headers, { before: watchResources });
    const total = await page.evaluate(async () => {
      user.kept = [];
      let total = 0;
      for (let cycle = 0; cycle < 150; cycle++) {
        const device = await user.createDevice({ threads: 2 });
        const values = device.buffer(user.i32, 1000);
        await device.run(user.add.over(1000, { values, amount: 1 }));
        total += (await values.read())[999];
        await device.dispose();
        user.kept.push(device, values);
      }
      return total;
    });
    expect(total).toBe(150);
    await expect.poll(() => leftIn(page), { timeout: 20_000 }).toEqual({ workers: 0, urls: 0, memories: 0 });
    expect(await page.evaluate(() => globalThis.memories.length)).toBe(isolated ? 150 : 0);
  });

  test('a dropped device lasts for as long as its buffer, and no longer', async () => {
    const page = await open(headers, { before: watchResources });
    await page.evaluate(async () => {
      user.values = (await user.createDevice()).buffer(user.i32, [7]);
    });
    for (let k = 0; k < 3; k++) await page.requestGC();
    expect(await page.evaluate(async () => (await user.values.read())[0])).toBe(7);
    await page.evaluate(() => delete user.values);
    await expect.poll(() => leftIn(page), { timeout: 20_000 }).toEqual({ workers: 0, urls: 0, memories: 0 });
  });

  test.each([
    [{ workers: "'self'" }, 'must allow worker-src blob:'],
    [{ scripts: "'self'" }, "must allow script-src 'wasm-unsafe-eval'"],
  ])('a policy with only %o gets an error that says what to allow', async (sources, advice) => {
    const page = await open({ ...headers, ...policy(sources) }, { troubled: true });
    await expect(page.evaluate(() => user.results())).rejects.toThrow(advice);
  });
});

describe('in a page', () => {
  beforeEach((context) => requirePrograms(context, 'chromium'));

  test('a shared memory is as large as the browser allows, as on a phone', async () => {
    const refuseLargeMemories = () => {
      WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
        construct(Memory, [limits]) {
          if (limits.maximum > 2 ** 14) throw new RangeError('Out of memory');
          return new Memory(limits);
        },
      });
    };
    const page = await open(ISOLATION, { before: refuseLargeMemories });
    await expectNodesResults(page);
    await expect(page.evaluate(async () => (await user.createDevice()).buffer(user.u8, 1.5e9))).rejects.toThrow(
      'a CPU device holds 1024 MiB',
    );
  });

  test('a lone worker whose memory cannot grow says so, and gives no stale data', async () => {
    const refuseGrowth = () => {
      const refusal = `WebAssembly.Memory.prototype.grow = new Proxy(WebAssembly.Memory.prototype.grow, {
        apply: (grow, memory, [pages]) => grow.call(memory, pages > 100 ? 1e6 : pages) });`;
      globalThis.Blob = new Proxy(Blob, {
        construct: (Blob, [parts, options]) => new Blob([refusal, ...parts], options),
      });
    };
    const page = await open({}, { before: refuseGrowth });
    const reading = page.evaluate(async () => {
      const device = await user.createDevice();
      const small = device.buffer(user.i32, [1]);
      await small.read();
      device.buffer(user.i32, 1e8);
      await small.read();
    });
    await expect(reading).rejects.toThrow('the system would not give this device 382 MiB of memory');
  });

  test('the js device runs a kernel', async () => {
    const page = await open({});
    const found = await page.evaluate(async () => {
      const device = await user.createDevice({ kind: 'js' });
      const values = device.buffer(user.i32, 1000);
      await device.run(user.repeat(1000, user.add.over(1000, { values, amount: 2 })));
      return [...new Set(await values.read())];
    });
    expect(found).toEqual([2000]);
  });

  test('files come from a path, a URL or a Blob', async () => {
    const page = await open({}, { troubled: true });
    const found = await page.evaluate(async () => {
      const { createSimulation, fromFile, lennardJones, readFrame, scene } = user;
      const blob = await (await fetch('liquid.data')).blob();
      const sources = ['liquid.data', new URL('liquid.data', location.href), blob, new File([blob], 'liquid.data')];
      const frames = await Promise.all(sources.map((source) => readFrame(source)));
      const forces = [lennardJones({ epsilon: 1, sigma: 1, cutoff: 2.5 })];
      const simulation = await createSimulation(
        scene({ particles: fromFile('liquid.data'), forces, timestep: 0.005, steps: 1 }),
      );
      return {
        positions: frames.map(({ fields }) => [...fields.position]),
        energy: (await simulation.observe()).potentialEnergy,
        missing: await readFrame('missing.data').catch((error) => error.message),
      };
    });
    expect(found.positions).toEqual(Array(4).fill([4, 5, 5, 5.5, 5, 5]));
    expect(found.energy).toBeCloseTo(4 * (1.5 ** -12 - 1.5 ** -6), 6);
    expect(found.missing).toMatch(/missing\.data.*404/);
  });
});

describe('in a plain page that prefers WebGPU', () => {
  const kind = ['webgpu', 'wasm'];
  beforeEach((context) => requirePrograms(context, 'chromium'));

  test('the GPU agrees with Node, under a policy that allows neither wasm nor workers', async () => {
    const page = await open(policy({ scripts: "'self'", workers: "'none'" }));
    const found = await page.evaluate((kind) => user.results({ kind }), kind);
    const { heights, total, failure, observed } = inNode.own;
    expect(found.kind).toBe('webgpu');
    for (const [i, height] of heights.entries()) expect(found.heights[i]).toBeCloseTo(height, 5);
    expect(found.total / total).toBeCloseTo(1, 5);
    expect(found.failure).toContain(failure);
    expect(found.observed).toMatchObject({ step: 40, count: 4000 });
    for (const name of ['kineticEnergy', 'potentialEnergy', 'pressure'])
      expect(found.observed[name] / observed[name], name).toBeCloseTo(1, 5);
  });

  test('a browser with no adapter falls to wasm', async () => {
    const within = await chromium.launch({ executablePath: findProgram('chromium'), args: ['--disable-gpu'] });
    onTestFinished(() => within.close());
    await expectNodesResults(await open({}, { within }), { kind });
  });

  test('a changed parameter holds from the next step in one of two simulations, with no compile', async () => {
    const page = await open({}, { before: countCompiles });
    const found = await page.evaluate(async (kind) => {
      const device = await user.createDevice({ kind });
      const scenes = [user.softSpheres(), user.softSpheres()];
      const both = await Promise.all(scenes.map((scene) => user.createSimulation(scene, { device })));
      const stepAndSee = async (simulation) => {
        await simulation.step(1);
        return (await simulation.read('force')).some(Boolean);
      };
      const before = { pushed: await Promise.all(both.map(stepAndSee)), compiles: globalThis.compiles };
      scenes[1].forces[0].parameters.strength = 0;
      const after = { pushed: await Promise.all(both.map(stepAndSee)), compiles: globalThis.compiles };
      return { kind: device.kind, before, after };
    }, kind);
    expect(found).toMatchObject({ kind: 'webgpu', before: { pushed: [true, true] }, after: { pushed: [true, false] } });
    expect(found.before.compiles).toBeGreaterThan(0);
    expect(found.after.compiles).toBe(found.before.compiles);
  });

  test('100 devices, made and disposed, each destroy their GPUDevice', async () => {
    const page = await open({});
    const endings = await page.evaluate(async (kind) => {
      const endings = [];
      for (let cycle = 0; cycle < 100; cycle++) {
        const device = await user.createDevice({ kind });
        const values = device.buffer(user.i32, 1000);
        await device.run(user.add.over(1000, { values, amount: 1 }));
        const last = (await values.read())[999];
        await device.dispose();
        endings.push([last, (await device.gpuDevice.lost).reason]);
      }
      return endings;
    }, kind);
    expect(endings).toEqual(Array(100).fill([1, 'destroyed']));
  });
});

/** Runs in the page, before its scripts. */
function countCompiles() {
  globalThis.compiles = 0;
  const gpu = globalThis.GPUDevice.prototype;
  for (const [owner, name] of [
    [WebAssembly, 'compile'],
    [gpu, 'createComputePipeline'],
    [gpu, 'createComputePipelineAsync'],
  ]) {
    const original = owner[name];
    owner[name] = function (...values) {
      globalThis.compiles++;
      return original.apply(this, values);
    };
  }
}

/** Runs in the page, before its scripts. */
function watchResources() {
  const [urls, memories] = [new Set(), []];
  Object.assign(globalThis, { urls, memories });
  const { createObjectURL, revokeObjectURL } = URL;
  URL.createObjectURL = (blob) => [...urls.add(createObjectURL(blob))].at(-1);
  URL.revokeObjectURL = (url) => urls.delete(url) && revokeObjectURL(url);
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
    construct(Memory, [limits]) {
      const memory = new Memory(limits);
      // A view keeps the address space through the first buffer, with or without the memory.
      memories.push([new WeakRef(memory), new WeakRef(memory.buffer)]);
      return memory;
    },
  });
}

async function leftIn(page) {
  await page.requestGC();
  const left = await page.evaluate(() => ({
    urls: globalThis.urls.size,
    memories: globalThis.memories.filter((references) => references.some((reference) => reference.deref())).length,
  }));
  return { workers: page.workers().length, ...left };
}
