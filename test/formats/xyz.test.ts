import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { FileError, openTrajectory, readFrame, readFrames } from 'tilework/formats';
import { expect, test } from 'vitest';
import { requirePrograms } from '../support/requirements.ts';
import { sample as dataFile, sampleFrame, scratchFolder } from './samples.ts';

const sample = `2
Lattice="5 0 0 1 6 0 0 0 7" Properties=species:S:1:pos:R:3:id:I:1:q:R:1:fixed:L:1 pbc="T F T" step=10 note="a b=1"
Kr 0.25 1.5 2.75 7 -1 T
Ar -0.125 5.5 9 2 0.5 F
1
 i = 1, E = -17.5
Ar 1 2 3
`;

async function framesOf(source) {
  const frames = [];
  for await (const frame of readFrames(typeof source === 'string' ? new Blob([source]) : source)) frames.push(frame);
  return frames;
}

test('reads extended and plain frames, and a species keeps its type', async () => {
  expect(await framesOf(sample)).toEqual([
    {
      count: 2,
      box: {
        origin: [0, 0, 0],
        vectors: [
          [5, 0, 0],
          [1, 6, 0],
          [0, 0, 7],
        ],
        periodic: [true, false, true],
      },
      fields: {
        position: Float64Array.of(0.25, 1.5, 2.75, -0.125, 5.5, 9),
        id: Int32Array.of(7, 2),
        type: Int32Array.of(1, 2),
        q: Float64Array.of(-1, 0.5),
        fixed: Uint8Array.of(1, 0),
      },
      species: ['Kr', 'Ar'],
      info: { step: 10 },
    },
    {
      count: 1,
      fields: { position: Float64Array.of(1, 2, 3), id: Int32Array.of(1), type: Int32Array.of(2) },
      species: ['X', 'Ar'],
      info: { i: 1, E: -17.5 },
    },
  ]);
});

test('reads back what was written, to the bit', async () => {
  const path = join(scratchFolder(), 'a.xyz');
  const writer = await openTrajectory(path, { species: ['Ar', 'Kr'] });
  const fields = { ...sampleFrame.fields, own: Float64Array.of(1 / 3, -0, 5e-324, Number.NaN, -Infinity, 1e21) };
  await writer.write({ ...sampleFrame, fields }, { step: 100, time: 0.1 });
  await writer.write({ count: 0, fields: { position: [] } });
  await writer.close();
  const [first, second] = await framesOf(new URL(`file://${path}`));
  expect(first).toEqual({
    count: 3,
    box: sampleFrame.box,
    fields,
    species: ['Ar', 'Kr'],
    info: { step: 100, time: 0.1 },
  });
  expect(second.count).toBe(0);
});

test.for<[string, (text: string) => string]>([
  ['CRLF and a byte-order mark', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['tabs and indents', (text) => text.replaceAll(' ', ' \t').replace(/^/gm, '  ')],
  ['blank lines and comments', (text) => `\n# made by hand\n${text.replace('F\n1', 'F # last\n\n1')}\n\n`],
  ['no last line break', (text) => text.trimEnd()],
  ['other spellings', (text) => text.replace('Lattice=', 'LATTICE = ').replace('"T F T"', '[True, false, 1]')],
  ['a nested array', (text) => text.replace('"5 0 0 1 6 0 0 0 7"', '[[5, 0, 0], [1, 6, 0], [0, 0, 7]]')],
  ["Fortran's numbers", (text) => text.replace('0.25', '2.5D-01').replace(' 7 -1', ' 7.0 -1.')],
  ['more columns in a plain frame', (text) => text.replace('1 2 3\n', '1 2 3 0.5 x\n')],
])('%s make no difference', async ([, change]) => {
  expect(await framesOf(change(sample))).toEqual(await framesOf(sample));
});

test('takes any comment, numbers for species, and a number as the title of a data file', async () => {
  for (const comment of ['', '# it\'s 5" wide', '2 atoms', 'fcc lattice = 5.43', 'H 9 9 9']) {
    const { box, fields } = await readFrame(new Blob([`2\n${comment}\n3 1 2 3\n1 4 5 6\n`]));
    expect([box, ...fields.type, ...fields.position]).toEqual([undefined, 3, 1, 1, 2, 3, 4, 5, 6]);
  }
  expect((await readFrame(new Blob([dataFile.replace(/.*/, '2027')]))).fields).toEqual(sampleFrame.fields);
});

test.for([
  ['2\nLat', '1\nLat', '4: the frame has more rows than the 1 expected (line 1 declares 1 particles)'],
  ['2\nLat', '2000000000\nLat', '5: expected 7 columns (as Properties declares) in row 3 of 2000000000, found 1'],
  ['2\nLat', 'two\nLat', '1: expected the number of particles in an XYZ frame, found "two"'],
  ['Ar 1 2 3\n', '', '6: the file ends after 0 of 1 rows (line 5 declares 1 particles)'],
  ['0.25', '0,25', '3: "pos" is "0,25", which is not a finite number. Write decimals with a point'],
  ['0.25', 'nan', '3: "pos" is "nan", which is not a finite number'],
  ['9 2 0.5', '9 7 0.5', '1: duplicate id: two particles of this frame have the id 7'],
  ['0.5 F', '0.5 no', '4: "fixed" is "no", but must be T or F'],
  [' 0 7"', '"', '2: Lattice must be 9 finite numbers in quotes'],
  ['T F T', 'T F', '2: pbc must be three of T and F'],
  ['pos:R:3', 'pos:R:2', '2: the property "pos" must be 3 wide, not 2'],
  ['pos:R:3', 'place:R:3', '2: Properties has no pos:R:3'],
  ['q:R:1', 'q:X:1', '2: Properties has "q:X:1"'],
  ['fixed:L', 'q:L', '2: Properties has "q" twice'],
])('refuses %j as %j', async ([from, to, message]) => {
  await expect(framesOf(new File([sample.replace(from, to)], 'a.xyz'))).rejects.toThrow(`a.xyz:${message}`);
});

test('reads what ASE writes', async (context) => {
  requirePrograms(context, 'ase');
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'in.xyz'), '2\n\nNa 0 0.5 1\nCl 2 3 4\n');
  const script = `
atoms.set_cell([[5, 0, 0], [1, 6, 0], [-2, 3, 7]]); atoms.pbc = [True, False, True]
atoms.set_masses([23, 35.5]); atoms.set_tags([4, 5]); atoms.info.update(heat=1.5, note='say "a b=2"')`;
  execFileSync('ase', ['convert', 'in.xyz', 'out.extxyz', '--exec-code', script], { cwd });
  expect(await readFrame(join(cwd, 'out.extxyz'))).toEqual({
    count: 2,
    box: {
      origin: [0, 0, 0],
      vectors: [
        [5, 0, 0],
        [1, 6, 0],
        [-2, 3, 7],
      ],
      periodic: [true, false, true],
    },
    fields: {
      position: Float64Array.of(0, 0.5, 1, 2, 3, 4),
      mass: Float64Array.of(23, 35.5),
      tags: Int32Array.of(4, 5),
      id: Int32Array.of(1, 2),
      type: Int32Array.of(1, 2),
    },
    species: ['Na', 'Cl'],
    info: { heat: 1.5 },
  });
});

test('every damaged file ends in sound frames or an error with its line, however it is chunked', async () => {
  const tokens = sample.split(/([\s:="])/);
  const oddities = [
    '',
    '\n',
    '\r',
    '#',
    '-1',
    '0',
    '1e9',
    '999999',
    'nan',
    '\0',
    '[',
    "'",
    '__proto__',
    'type',
    'mass',
  ];
  const change = fc.tuple(fc.nat(tokens.length - 1), fc.oneof(fc.constantFrom(...tokens, ...oddities), fc.string()));
  const cuts = fc.option(fc.nat(sample.length), { nil: undefined, freq: 2 });
  const property = fc.asyncProperty(
    fc.array(change, { maxLength: 3 }),
    cuts,
    fc.integer({ min: 1, max: 40 }),
    async (changes, cut, size) => {
      const text = changes
        .reduce((all, [at, token]) => all.with(at, token), tokens)
        .join('')
        .slice(0, cut);
      async function* chunks(length) {
        for (let at = 0; at < text.length; at += length) yield text.slice(at, at + length);
      }
      const [whole, chunked] = await Promise.all(
        [Infinity, size].map((length) => framesOf(chunks(length)).catch((error) => error)),
      );
      expect(chunked).toEqual(whole);
      if (whole instanceof Error) {
        expect(whole).toBeInstanceOf(FileError);
        expect((whole as FileError).line).toBeLessThanOrEqual(text.split(/[\r\n]/).length);
        return;
      }
      for (const { count, fields } of whole) {
        expect([new Set(fields.id).size, fields.type.length, fields.position.length / 3]).toEqual([
          count,
          count,
          count,
        ]);
        expect(fields.position.every(Number.isFinite)).toBe(true);
      }
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 2000 });
});
