import { once } from 'node:events';
import { createReadStream, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { readFrame, readFrames, type Source } from 'tilework/formats';
import { expect, onTestFinished, test } from 'vitest';
import { sample, sampleFrame, scratchFolder } from './samples.ts';

test.for<[string, (path: string) => Source]>([
  ['a path', (path) => path],
  ['a file URL', (path) => pathToFileURL(path)],
  ['a file URL as text', (path) => pathToFileURL(path).href],
  ['a Blob', () => new Blob([sample])],
  ['a web stream', () => new Blob([sample]).stream()],
  ['a Node stream', (path) => createReadStream(path)],
  ['a Node stream of text', (path) => createReadStream(path, 'utf8')],
])('reads from %s', async ([, sourceOf]) => {
  const path = join(scratchFolder(), 'a #1.data');
  writeFileSync(path, `\ufeff${sample}`);
  expect(await readFrame(sourceOf(path))).toStrictEqual(sampleFrame);
});

test("reads over HTTP, and reports a refusal without the URL's query", async () => {
  const server = createServer((request, response) => {
    response.writeHead(request.url === '/a.data' ? 200 : 404, { connection: 'close' }).end(sample);
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  expect(await readFrame(`${origin}/a.data`)).toStrictEqual(sampleFrame);
  await expect(readFrame(new URL(`${origin}/b.data?token=1`))).rejects.toThrow(
    `${origin}/b.data: cannot read it: the server answered 404 Not Found`,
  );
});

test('readFrames gives the one frame of a data file', async () => {
  const frames = [];
  for await (const frame of readFrames(new Blob([sample]))) frames.push(frame);
  expect(frames).toStrictEqual([sampleFrame]);
});

test('says why a source is out of reach', async () => {
  const folder = scratchFolder();
  await expect(readFrame(join(folder, 'a.data'))).rejects.toThrow('a.data: cannot read it: there is no such file');
  await expect(readFrame(folder)).rejects.toThrow(`${folder}: cannot read it: it is a directory`);
  await expect(readFrame(new Uint8Array(3) as never)).rejects.toThrow('a source is a path, a URL, a Blob or a stream');
  const broken = new ReadableStream({ pull: (controller) => controller.error(new Error('the cable is out')) });
  await expect(readFrame(broken)).rejects.toThrow('<stream>: cannot read it: the cable is out');
});

test('stops at an endless line, and releases the stream', async () => {
  let cancelled = false;
  const endless = new ReadableStream({
    start: (controller) => controller.enqueue('title\n'),
    pull: (controller) => controller.enqueue('1 '.repeat(50)),
    cancel: () => {
      cancelled = true;
    },
  });
  await expect(readFrame(endless)).rejects.toThrow('<stream>:2: the line is longer than 1048576 characters');
  expect(cancelled).toBe(true);
});

test('bundles for a browser, and the bundle reads a Blob', async () => {
  const outfile = join(scratchFolder(), 'formats.mjs');
  await build({ entryPoints: ['tilework/formats'], bundle: true, platform: 'browser', format: 'esm', outfile });
  const bundle = await import(pathToFileURL(outfile).href);
  expect(await bundle.readFrame(new Blob([sample]))).toStrictEqual(sampleFrame);
  await expect(bundle.openTrajectory('a.xyz')).rejects.toThrow('there is no file system outside Node');
});
