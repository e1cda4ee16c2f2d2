import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { createProject } from '../plugin/project.ts';
import { onEveryDevice } from '../support/devices.ts';

const register = pathToFileURL(createRequire(import.meta.url).resolve('tilework/register')).href;

/** Runs a script that has a `device` and a `step`. `onOutput` gets the process when it first prints. */
async function runScript(kind, rest, onOutput = () => {}) {
  const script = `import { createDevice, i32, inOut, kernel, repeat } from 'tilework';
    const workers = [];
    process.on('worker', (worker) => workers.push(worker));
    const device = await createDevice({ kind: '${kind}', threads: 2 });
    const values = device.buffer(i32, 1000);
    const step = kernel({ values: inOut(i32) }, (i, { values }) => { 'use kernel'; values[i]++; }).over(1000, { values });
    ${rest}`;
  const child = spawn(process.execPath, ['--import', register, 'main.ts'], {
    cwd: createProject({ 'main.ts': script }),
  });
  onTestFinished(() => child.kill('SIGKILL'));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  child.stdout.once('data', () => onOutput(child));
  const [code, signal] = await once(child, 'close');
  return { output: output.trim(), ended: code ?? signal };
}

const ENDLESS = `await device.run(step);
  setTimeout(() => console.log('running'), 50);
  await device.run(repeat(2 ** 50, step), options).catch((error) => console.log(error.name));`;

onEveryDevice((_open, kind) => {
  test('a script that forgets dispose and await finishes its work and exits', async () => {
    const rest = 'device.run(repeat(50, step)); values.read().then((found) => console.log(found[999]));';
    expect(await runScript(kind, rest)).toEqual({ output: '50', ended: 0 });
  });

  test('a failure that nobody awaits ends the script with its error', async () => {
    const rest = `device.run(kernel({}, (i) => { 'use kernel'; throw new Error('lost'); }).over(1, {}));`;
    expect(await runScript(kind, rest)).toEqual({ output: expect.stringMatching(/main\.ts:7:\d+: lost/), ended: 1 });
  });

  test('Ctrl-C ends a script', async () => {
    const result = await runScript(kind, `const options = {}; ${ENDLESS}`, (child) => child.kill('SIGINT'));
    expect(result).toEqual({ output: 'running', ended: 'SIGINT' });
  });

  test('a script can turn Ctrl-C into a cancellation', async () => {
    const rest = `const options = new AbortController(); process.once('SIGINT', () => options.abort()); ${ENDLESS}`;
    expect(await runScript(kind, rest, (child) => child.kill('SIGINT'))).toEqual({
      output: 'running\nAbortError',
      ended: 0,
    });
  });

  if (kind === 'js' || kind === 'webgpu') return;
  test.each([0, 1])('when worker %i dies, this run and the next reject, and the script ends', async (worker) => {
    const rest = `await device.run(step);
      setTimeout(() => workers.slice(-2)[${worker}].terminate(), 50);
      for (const program of [repeat(2 ** 50, step), step]) await device.run(program).catch((error) => console.log(error.message));
      await device.dispose();`;
    const output = expect.stringMatching(/^(a worker thread died, so this device can run nothing more: .*\n?){2}$/);
    expect(await runScript(kind, rest)).toEqual({ output, ended: 0 });
  });
});
