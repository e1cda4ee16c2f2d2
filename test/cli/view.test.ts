/** `tilework view`. Every request here goes to a server that the test has started. */
import { once } from 'node:events';
import { request } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { createProject } from '../plugin/project.ts';
import { onEveryDevice } from '../support/devices.ts';
import { PATIENTLY, pixelsOf, press, shownIndex, useChromium } from '../viewer/pages.ts';
import { melt, startTilework, tilework } from './command.ts';

const SCENE = { 'scene.ts': melt('', "export const view = { paused: true, title: '<b>Argon</b>' };") };
const FRAME = { 'a.xyz': '1\n\nAr 0 0 0\n' };

async function startView(folder, ...args) {
  const { child, ended } = startTilework(folder, ['view', ...args]);
  onTestFinished(() => void child.kill('SIGKILL'));
  const [line] = await Promise.race([once(child.stdout, 'data'), ended.then(({ stderr }) => [stderr])]);
  expect(String(line)).toMatch(/^Viewing .* at http:\/\/127\.0\.0\.1:\d+\/\n$/);
  return { child, ended, url: new URL(String(line).trim().split(' ').at(-1)) };
}

async function statusOf(url, options) {
  const [response] = await once(request(url, options).end(), 'response');
  return response.resume().statusCode;
}

async function connect(url, headers = { origin: url.origin }) {
  const socket = new WebSocket(`ws://${url.host}/feed`, { headers });
  await once(socket, 'open');
  const statuses = [];
  socket.on('message', (data, isBinary) => isBinary || statuses.push(JSON.parse(String(data as Buffer))));
  const send = (message) => socket.send(JSON.stringify(message));
  const pull = async () => {
    const { length } = statuses;
    send({ type: 'pull' });
    await expect.poll(() => statuses.length, { ...PATIENTLY, interval: 5 }).toBeGreaterThan(length);
    return statuses.at(-1);
  };
  return { socket, statuses, send, pull };
}

onEveryDevice((_, kind) => {
  test('runs on between pulls, sends one snapshot for each, and ends cleanly at Ctrl-C', async () => {
    const { url, child, ended } = await startView(createProject(SCENE), 'scene.ts', '--device', kind, '--threads', '1');
    const [idle, busy] = [await connect(url), await connect(url)];
    expect(await idle.pull()).toMatchObject({
      setup: { detail: expect.stringContaining(kind) },
      picture: { index: 0 },
    });
    idle.send({ type: 'play' });
    while ((await busy.pull()).picture.index < 5);
    expect(idle.statuses).toHaveLength(1);
    expect((await idle.pull()).picture.index).toBeGreaterThanOrEqual(5);
    child.kill('SIGINT');
    expect(await ended).toMatchObject({ status: 0, signal: null });
  });
});

test('serves its own files, to its own origin, under its own name', async () => {
  const { url } = await startView(createProject(FRAME), 'a.xyz');
  const ownName = { host: `localhost:${url.port}`, origin: `http://localhost:${url.port}` };
  for (const path of ['/', '/viewer.js']) {
    for (const headers of [{}, { origin: url.origin }, ownName])
      expect(await statusOf(url, { path, headers })).toBe(200);
  }
  await connect(url, ownName);

  const rebound = `rebound.example:${url.port}`;
  for (const headers of [
    { origin: 'https://other.example' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
    { origin: `${url.origin}.other.example` },
    { host: rebound },
    { host: rebound, origin: `http://${rebound}` },
    { host: 'localhost.other.example', origin: 'http://localhost.other.example' },
  ]) {
    for (const path of ['/', '/viewer.js']) expect(await statusOf(url, { path, headers })).toBe(403);
    await expect(connect(url, headers)).rejects.toThrow('403');
  }
  await expect(connect(url, {})).rejects.toThrow('403');

  for (const path of ['/a.xyz', '/../index.js', '/chunks/../../index.js', '/%2e%2e/index.js', '/..%2findex.js', '/%'])
    expect(await statusOf(url, { path }), path).toBe(404);
  expect(await statusOf(url, { method: 'POST' })).toBe(405);
});

test('closes a connection that sends a bad message, and serves the others', async () => {
  const { url } = await startView(createProject(SCENE), 'scene.ts', '--device', 'wasm');
  for (const message of [
    'pull',
    'null',
    Buffer.from('{"type":"pull"}'),
    '{"type":"eval"}',
    '{"type":"play","more":1}',
    '{"type":"set","control":2,"value":1}',
    '{"type":"set","control":"__proto__","value":1}',
    '{"type":"set","control":0,"value":1e999}',
    '{"type":"set","control":0,"value":true}',
    '{"type":"color","field":"constructor"}',
    '{"type":"limit","rate":0}',
    ' '.repeat(5000),
  ]) {
    const { socket } = await connect(url);
    socket.send(message);
    expect((await once(socket, 'close'))[0], String(message)).toBe(message.length < 5000 ? 1008 : 1009);
  }
  expect(await (await connect(url)).pull()).toMatchObject({ running: false, values: [1, 1] });
});

test('says why it cannot start', async () => {
  const folder = createProject({ ...FRAME, 'bad.ts': melt('', 'export const view = { radius: -1 };') });
  const { url } = await startView(folder, 'a.xyz');
  for (const [args, message] of [
    [['a.xyz', '--port', url.port], `cannot listen on port ${url.port}: it is in use`],
    [['a.xyz', '--port', '70000'], 'a whole number from 0 to 65535'],
    [['b.xyz'], 'b.xyz: cannot read it: there is no such file'],
    [['bad.ts'], 'bad.ts: the export `view`: radius must be more than 0, not -1'],
  ])
    expect(tilework(folder, ['view', args].flat())).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
});

test('gives every frame of a trajectory in turn, and then the error of one that is cut off', async () => {
  const frames = '1\nenergy=-1\nAr 0 0 0\n2\nenergy=-2\nAr 0 0 0\nKr 1 1 1\n2\n\nAr 0 0 0\n';
  const { pull } = await connect((await startView(createProject({ 'a.xyz': frames }), 'a.xyz')).url);
  expect(await pull()).toMatchObject({ picture: { index: 0, count: 1 }, sample: { values: { energy: -1 } } });
  const categories = [{ name: 'Ar' }, { name: 'Kr' }];
  expect(await pull()).toMatchObject({ picture: { index: 1, count: 2, coloring: { categories } } });
  expect(await pull()).toMatchObject({
    running: false,
    picture: { index: 1 },
    error: expect.stringContaining('a.xyz:10: the file ends after 1 of 2 rows'),
  });
});

describe('in Chromium', () => {
  const visit = useChromium();

  test('shows a scene, changes its parameters, and says when the command has ended', async () => {
    const { url, child } = await startView(createProject(SCENE), 'scene.ts', '--device', 'wasm');
    const page = await visit(url.href);
    expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe('<b>Argon</b>');
    expect((await pixelsOf(page)).colored.count).toBeGreaterThan(10_000);
    await page.getByRole('slider', { name: 'epsilon' }).fill('0.5');
    await press(page, 'Step');
    await expect.poll(() => shownIndex(page), PATIENTLY).toBe(1);
    // Half of the crystal's energy, which is -6.7734 for each of 108 atoms.
    const energy = Number(await page.getByRole('status', { name: 'potentialEnergy' }).textContent());
    expect(energy / 108).toBeCloseTo(-6.7734 / 2, 2);
    child.kill('SIGINT');
    expect(await page.getByRole('alert').textContent()).toContain('has closed');
  });

  test('plays, steps and replays what `tilework run` wrote', async () => {
    const folder = createProject({
      'scene.ts': melt("steps: 40, trajectory: { file: 'out.xyz', every: 10, species: ['Ar'] }"),
    });
    tilework(folder, ['run', 'scene.ts', '--device', 'wasm']);
    const page = await visit((await startView(folder, 'out.xyz')).url.href);
    await page.getByRole('button', { name: 'Play', exact: true }).waitFor();
    expect(await shownIndex(page, 'frame')).toBe(4);
    const last = await pixelsOf(page);
    await press(page, 'Replay');
    await expect.poll(() => shownIndex(page, 'frame'), PATIENTLY).toBe(0);
    await press(page, 'Step');
    await expect.poll(() => shownIndex(page, 'frame'), PATIENTLY).toBe(1);
    expect((await pixelsOf(page)).colored).not.toEqual(last.colored);
    await press(page, 'Play');
    await expect.poll(() => shownIndex(page, 'frame'), PATIENTLY).toBe(4);
    await page.getByRole('combobox', { name: 'Colour' }).selectOption('type');
    await expect.poll(() => page.getByRole('group', { name: 'Legend' }).textContent(), PATIENTLY).toBe('Ar');
  });
});
