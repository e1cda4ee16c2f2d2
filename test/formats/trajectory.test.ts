import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { type Frame, type FrameInfo, openTrajectory } from 'tilework/formats';
import { expect, test } from 'vitest';
import { sampleFrame, scratchFolder } from './samples.ts';

const lone = { count: 1, fields: { position: [1, 2, 3] } };
const withFields = (fields: object): Frame => ({ count: 1, fields: { ...lone.fields, ...fields } });

async function open(species?: string[]) {
  const path = join(scratchFolder(), 'a.xyz');
  const writer = await openTrajectory(path, { species });
  const lines = async () => {
    await writer.close();
    return readFileSync(path, 'utf8').split('\n');
  };
  return { writer, lines };
}

test('writes the box, the info and every field', async () => {
  const { writer, lines } = await open(['Ar', 'Kr']);
  await writer.write(sampleFrame, { step: 100, time: 0.5 });
  expect(await lines()).toEqual([
    '3',
    'Lattice="5 0 0 0 6 0 0 0 7" Origin="-1 0 0.5" ' +
      'Properties=species:S:1:pos:R:3:id:I:1:type:I:1:mass:R:1:velo:R:3:map_shift:I:3 pbc="T T T" step=100 time=0.5',
    'Kr 0.25 1.5 2.75 7 2 40 -1 2 3 0 0 0',
    'Ar -0.125 5.5 9 2 1 1.5 4 5 6 1 0 -2',
    'Ar 3 0.001 1.25 40 1 1.5 7 8 9.5 0 3 0',
    '',
  ]);
});

test('writes a frame of positions alone as open space, with ids and types from 1', async () => {
  const { writer, lines } = await open();
  await writer.write({ count: 2, fields: { position: [1, 2, 3, 4, 5, -0], velocity: undefined } });
  await writer.write({ count: 0, fields: { position: [], heat: [] } });
  expect(await lines()).toEqual([
    '2',
    'Properties=species:S:1:pos:R:3:id:I:1:type:I:1 pbc="F F F"',
    'H 1 2 3 1 1',
    'H 4 5 -0 2 1',
    '0',
    'Properties=species:S:1:pos:R:3:id:I:1:type:I:1:heat:R:1 pbc="F F F"',
    '',
  ]);
});

test('keeps frames whole and in order when nothing waits for them, and numbers exact', async () => {
  const { writer, lines } = await open();
  const count = 5000;
  const position = Float64Array.from({ length: 3 * count }, (_, at) => Math.sin(at) * 10 ** ((at % 600) - 300));
  for (const step of [1, 2]) void writer.write({ count, fields: { position } }, { step });
  const written = await lines();
  for (const step of [1, 2]) {
    const [, comment, ...rows] = written.splice(0, count + 2);
    expect(comment).toContain(`step=${step}`);
    expect(
      Float64Array.from(
        rows.flatMap((row) => row.split(' ').slice(1, 4)),
        Number,
      ),
    ).toEqual(position);
  }
});

test.for<[string, Frame, FrameInfo, string]>([
  ['a name that would add a column', withFields({ 'a:R:1:b': [1] }), {}, 'the field "a:R:1:b" must be named with'],
  ['a name that would add a line', lone, { 'a\n1': 1 }, 'the info key "a 1" must be named with'],
  ['a field named like a standard one', withFields({ Pos: [1] }), {}, 'the field "Pos" has a name that is taken'],
  ['a key named like a standard one', lone, { pbc: 1 }, 'the info key "pbc" has a name that is taken'],
  ['text for a number', withFields({ heat: ['1\n2'] }), {}, 'the field "heat" has no number at index 0'],
  ['text in the info', lone, { step: '1 pbc=T' as never }, 'step must be a number'],
  ['a short field', withFields({ velocity: [1] }), {}, 'the field "velocity" has 1 values, but 1 particles need 3'],
  ['a type with no species', withFields({ type: [2] }), {}, 'species has no name for type 2'],
  ['no positions', { count: 1, fields: {} as never }, {}, 'the frame has no position field'],
])('refuses %s, and leaves the file sound', async ([, frame, info, message]) => {
  const { writer, lines } = await open(['Ar']);
  await expect(writer.write(frame, info)).rejects.toThrow(`a.xyz: cannot write it: ${message}`);
  await writer.write(lone);
  expect(await lines()).toEqual(['1', expect.any(String), 'Ar 1 2 3 1 1', '']);
});

test('refuses a bad path or species before it makes a file', async () => {
  const folder = scratchFolder();
  await expect(openTrajectory(join(folder, 'a.dcd'))).rejects.toThrow(/a.dcd: unknown extension.*\.xyz or \.extxyz/);
  await expect(openTrajectory(join(folder, 'no', 'a.xyz'))).rejects.toThrow('its folder does not exist');
  await expect(openTrajectory(join(folder, 'a.xyz'), { species: ['A r'] })).rejects.toThrow('the species "A r" must');
  expect(['a.dcd', 'a.xyz'].filter((name) => existsSync(join(folder, name)))).toEqual([]);
});

test('refuses a frame once it is closed', async () => {
  const { writer } = await open();
  await writer.close();
  await writer.close();
  await expect(writer.write(lone)).rejects.toThrow('the trajectory is closed');
});

if (existsSync('/dev/full')) {
  test('reports a full disk, at the write and at the close', async () => {
    const path = join(scratchFolder(), 'a.xyz');
    symlinkSync('/dev/full', path);
    const writer = await openTrajectory(path);
    await expect(writer.write(lone)).rejects.toThrow('a.xyz: cannot write it: the disk is full');
    await expect(writer.close()).rejects.toThrow('the disk is full');
  });
}
