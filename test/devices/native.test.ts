/** Choosing the native device, and its cache. Compilers here are shell scripts around the real one. */
import { execFile } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync, mkdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createDevice, f32, i32, input, kernel, listDevices, output, sequence } from 'tilework';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { createProject } from '../plugin/project.ts';
import { requireCompiler, COMPILER } from '../support/devices.ts';

const scaleBy = (secretFactor: number) =>
  kernel({ secretValues: output(i32) }, (secretIndex, { secretValues }) => {
    'use kernel';
    secretValues[secretIndex] = secretIndex * secretFactor;
  });

let folder: string;

beforeEach((context) => {
  requireCompiler(context);
  folder = createProject({ log: '', text: '' });
  vi.stubEnv('XDG_CACHE_HOME', folder);
  useCompiler(
    `case "$*" in *-shared*) ;; *) exec ${COMPILER} "$@";; esac
    echo start >> ${folder}/log; tee -a ${folder}/text | ${COMPILER} "$@" && echo end >> ${folder}/log`,
  );
});
afterEach(() => vi.unstubAllEnvs());

function useCompiler(script: string) {
  writeFileSync(join(folder, 'cc'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  vi.stubEnv('CC', join(folder, 'cc'));
}

const log = () => readFileSync(join(folder, 'log'), 'utf8').split('\n');
const builds = () => log().filter((line) => line === 'start').length;
const cached = () =>
  readdirSync(join(folder, 'tilework'), { recursive: true })
    .map((name) => join(folder, 'tilework', name))
    .filter((path) => statSync(path).isFile());

async function expectToRun(options = { kind: 'native' }, factors = [3]) {
  const device = await createDevice({ threads: 2, ...options });
  const secretValues = device.buffer(i32, 100);
  await device.run(sequence(...factors.map((factor) => scaleBy(factor).over(100, { secretValues }))));
  expect(await secretValues.read()).toEqual(Int32Array.from({ length: 100 }, (_, k) => k * factors.at(-1)));
  await device.dispose();
  return device;
}

/** Runs a script in a process of its own, which has the same compiler and cache. */
function runScript(source: string) {
  const header = `import { createDevice, i32, inOut, kernel } from '${new URL('../../dist/index.js', import.meta.url)}';`;
  const path = join(createProject({ 'main.mts': `${header}\n${source}` }), 'main.mts');
  return promisify(execFile)(process.execPath, ['--import', 'tilework/register', path], {
    timeout: 40_000,
    killSignal: 'SIGKILL',
  });
}

describe('choosing a device', () => {
  test('auto takes native, and names the compiler and the width', async () => {
    const { kind, reason, lanes } = await expectToRun({});
    expect(kind).toBe('native');
    expect(reason).toMatch(new RegExp(`(gcc|clang) [\\d.]+, ${lanes} lanes`));
    expect(await listDevices()).toEqual([
      { kind: 'native', available: true, detail: expect.stringContaining(`${lanes} lanes`) },
      { kind: 'wasm', available: true, detail: expect.stringContaining('4 lanes') },
      { kind: 'webgpu', available: expect.any(Boolean), detail: expect.any(String) },
      { kind: 'js', available: true, detail: expect.any(String) },
    ]);
  });

  const probeOnly = (otherwise: string) => `case "$*" in *-shared*) ${otherwise};; *) exec ${COMPILER} "$@";; esac`;
  test.each([
    ['no compiler', () => vi.stubEnv('CC', '').stubEnv('PATH', '/nonexistent'), /no C compiler is on the PATH/],
    [
      'a CC that is not there',
      () => vi.stubEnv('CC', 'no-such-cc'),
      /CC is 'no-such-cc', and there is no such program/,
    ],
    ['a compiler that crashes', () => useCompiler('exit 3'), /failed: it ended with 3/],
    ['a program that is no compiler', () => useCompiler('true'), /is neither gcc nor clang/],
    ['fast math', () => vi.stubEnv('CC', `${COMPILER} -ffinite-math-only`), /uses fast math/],
    ['no linker', () => useCompiler(probeOnly('echo "error: cannot find ld" >&2; exit 1')), /cannot find ld/],
    [
      'a library that does not load',
      () => useCompiler(probeOnly('until [ "$1" = -o ]; do shift; done; echo junk > "$2"')),
      /load/,
    ],
  ])('with %s, auto takes wasm and native is an error', async (_, spoil, cause) => {
    spoil();
    expect(await expectToRun({})).toMatchObject({ kind: 'wasm', reason: expect.stringMatching(cause) });
    expect(await expectToRun({ kind: ['native', 'js', 'wasm'] })).toMatchObject({ kind: 'js' });
    await expect(createDevice({ kind: 'native' })).rejects.toThrow(
      new RegExp(`^the native device cannot run here: .*${cause.source}`),
    );
    expect((await listDevices())[0]).toEqual({
      kind: 'native',
      available: false,
      detail: expect.stringMatching(cause),
    });
  });

  test('without koffi, auto takes wasm, and wasm never looks for it', async () => {
    const { stdout } = await runScript(`
      import Module from 'node:module';
      const load = Module._load;
      Module._load = (name, ...rest) => {
        if (name !== 'koffi') return load(name, ...rest);
        console.log('asked');
        throw new Error('Cannot find module');
      };
      console.log((await createDevice({ kind: 'wasm' })).kind);
      console.log((await createDevice()).reason);`);
    expect(stdout).toMatch(/^wasm\nasked\n.*koffi did not load: Cannot find module/);
  });

  test.each([[[]], [['native', 'cuda']], [['auto']]])('the list %j is refused', async (kind) => {
    await expect(createDevice({ kind })).rejects.toThrow(/a device's kind must be/);
  });
});

describe('building', () => {
  test("no name of the user's reaches the compiler", async () => {
    await expectToRun();
    expect(readFileSync(join(folder, 'text'), 'utf8')).toMatch(/^(?![^]*secret)[^]*run\(/);
  });

  test('no more builds run at once than there are cores', async () => {
    await expectToRun({ kind: 'native' }, [2, 3, 4, 5, 6, 7]);
    let running = 0;
    const most = Math.max(...log().map((line) => (running += line === 'start' ? 1 : -1)));
    expect(builds()).toBe(7);
    expect(most).toBeLessThanOrEqual(availableParallelism());
  });

  test('a build that fails is an error, and can be tried again', async () => {
    const device = await createDevice({ kind: 'native', threads: 1 });
    const program = scaleBy(2).over(2, { secretValues: device.buffer(i32, 2) });
    useCompiler('echo "error: no space left" >&2; exit 1');
    await expect(device.run(program)).rejects.toThrow(/no space left/);
    useCompiler(`exec ${COMPILER} "$@"`);
    await device.run(program);
    await device.dispose();
  });

  test('addresses above 2 GiB are reached, after the memory has grown', async () => {
    const device = await createDevice({ kind: 'native', threads: 2 });
    const twice = kernel({ from: input(f32), to: output(f32) }, (i, { from, to }) => {
      'use kernel';
      to[i] = 2 * from[99 - i] + from[i];
    });
    const values = Float32Array.from({ length: 100 }, (_, k) => k);
    for (const gibibytes of [0, 3]) {
      device.buffer(f32, gibibytes * 2 ** 28);
      const to = device.buffer(f32, 100);
      await device.run(twice.over(100, { from: device.buffer(f32, values), to }));
      expect(await to.read()).toEqual(values.map((k) => 198 - k));
    }
    await device.dispose();
  });

  test('a process can exit while a kernel never ends', async () => {
    const { stdout } = await runScript(`
      const spin = kernel({ x: inOut(i32) }, (i, { x }) => { 'use kernel'; while (x[i] === 0) {} });
      const device = await createDevice({ kind: 'native', threads: 1 });
      const x = device.buffer(i32, [1]);
      await device.run(spin.over(1, { x }));
      await x.write([0]);
      void device.run(spin.over(1, { x }));
      setTimeout(() => { console.log('leaving'); process.exit(); }, 200);`);
    expect(stdout).toBe('leaving\n');
  });
});

describe('the cache', () => {
  test('spares a second build, is private, and tells compilers apart', async () => {
    await expectToRun();
    await expectToRun();
    expect(builds()).toBe(2);
    for (const path of [join(folder, 'tilework'), ...cached()]) expect(statSync(path).mode & 0o077).toBe(0);
    vi.stubEnv('CC', `${process.env.CC} -DANOTHER`);
    await expectToRun();
    expect(builds()).toBe(4);
  });

  test.each([
    ['empty', (entry) => entry.subarray(0, 0)],
    ['cut short', (entry) => entry.subarray(0, 700)],
    ['one bit off', (entry) => entry.map((byte, k) => (k === 600 ? byte ^ 1 : byte))],
    ["another's", (_, other) => other],
  ])('an entry that is %s is built again', async (_, damage) => {
    await expectToRun();
    const entries = cached().map((path) => readFileSync(path));
    for (const [k, path] of cached().entries()) writeFileSync(path, damage(entries[k], entries[1 - k]));
    await expectToRun();
    await expectToRun();
    expect(builds()).toBe(4);
  });

  test('a run goes on where it cannot be written', async () => {
    vi.stubEnv('XDG_CACHE_HOME', join(folder, 'log'));
    await expectToRun();
    vi.stubEnv('XDG_CACHE_HOME', folder);
    mkdirSync(join(folder, 'tilework'), { mode: 0o700 });
    for (const shelf of '0123456789abcdef') writeFileSync(join(folder, 'tilework', shelf), '');
    await expectToRun();
  });

  test('a folder that others can write is not trusted', async () => {
    await expectToRun();
    chmodSync(join(folder, 'tilework'), 0o777);
    await expectToRun();
    expect(builds()).toBe(4);
  });

  test('old entries make way for new ones', async () => {
    for (const shelf of '0123456789abcdef') {
      const path = join(folder, 'tilework', shelf, 'old');
      mkdirSync(join(path, '..'), { recursive: true, mode: 0o700 });
      writeFileSync(path, Buffer.alloc(4 * 2 ** 20));
      utimesSync(path, 0, 0);
    }
    await expectToRun();
    await expectToRun();
    expect(builds()).toBe(2);
    expect(cached().reduce((total, path) => total + statSync(path).size, 0)).toBeLessThanOrEqual(64 * 2 ** 20);
  });

  test('many processes fill it at once', async () => {
    const source = `
      const add = kernel({ x: inOut(i32) }, (i, { x }) => { 'use kernel'; x[i] += i; });
      const device = await createDevice({ kind: 'native', threads: 1 });
      const x = device.buffer(i32, 100);
      await device.run(add.over(100, { x }));
      console.log(String((await x.read())[99]));`;
    const results = await Promise.all(Array.from({ length: 5 }, () => runScript(source)));
    expect(results.map(({ stdout }) => stdout)).toEqual(Array(5).fill('99\n'));
    expect(cached()).toHaveLength(2);
  });
});
