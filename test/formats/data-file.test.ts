import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { edited, readText, sample, sampleFrame, sphereSample } from './samples.ts';

const boxLines = /-1 4 xlo[^M]*/;
const pairSection = /Pair Coeffs[^A]*/;
const oneAtom = (row: string, heading = 'Atoms') => `title\n1 atoms\n1 atom types\n${heading}\n\n${row}\n`;

test('gives every field in the order of the Atoms section', async () => {
  expect(await readText(sample)).toStrictEqual(sampleFrame);
});

test("leaves out what the file leaves out, and takes LAMMPS's default box", async () => {
  expect(await readText(oneAtom('5 1 0 0.1 0.2'))).toStrictEqual({
    count: 1,
    typeCount: 1,
    box: {
      origin: [-0.5, -0.5, -0.5],
      vectors: [
        [1, 0, 0],
        [0, 1, 0],
        [0, 0, 1],
      ],
      periodic: [true, true, true],
    },
    fields: { id: Int32Array.of(5), type: Int32Array.of(1), position: Float64Array.of(0, 0.1, 0.2) },
  });
});

test('reads a file of no atoms', async () => {
  expect(await readText('title\n\n0 atoms\n')).toMatchObject({ count: 0, fields: { position: new Float64Array(0) } });
});

test('puts tilt factors into the edge vectors', async () => {
  const { box } = await readText(edited('zlo zhi\n', 'zlo zhi\n1 -2 3 xy xz yz\n'));
  expect(box.vectors).toEqual([
    [5, 0, 0],
    [1, 6, 0],
    [-2, 3, 7],
  ]);
});

test('reads a box that is given by its edge vectors', async () => {
  const { box } = await readText(edited(boxLines, '1 1 0 avec\n-1 1 0 bvec\n3 2 1 abc origin\n'));
  expect(box).toMatchObject({
    origin: [3, 2, 1],
    vectors: [
      [1, 1, 0],
      [-1, 1, 0],
      [0, 0, 1],
    ],
  });
});

test('lets PairIJ Coeffs overrule Pair Coeffs, and puts the lower type first', async () => {
  const frame = await readText(`${sample}\nPairIJ Coeffs # lj/cut/kk/device\n\n1 1 2 3 4\n2 1 5 6 7\n2 2 8 9 10\n`);
  expect(frame.pairCoefficients).toStrictEqual({
    style: 'lj/cut',
    rows: [
      { types: [1, 1], values: [2, 3, 4] },
      { types: [1, 2], values: [5, 6, 7] },
      { types: [2, 2], values: [8, 9, 10] },
    ],
  });
});

test('names no pair style where the file names none', async () => {
  expect((await readText(edited(' # lj/cut/omp', ''))).pairCoefficients).not.toHaveProperty('style');
});

test('takes eight columns for the atomic style only if something says so', async () => {
  const row = '1 1 0.5 0.5 0.5 1.0 2.0 3.0';
  await expect(readText(oneAtom(row))).rejects.toThrow(/a.data:6: .*sph.*atomStyle: 'atomic'/);
  await expect(readText(oneAtom(row, 'Atoms # sph'))).rejects.toThrow('the atom style sph is not supported');
  const frame = await readText(oneAtom(row, 'Atoms # sph'), { atomStyle: 'atomic' });
  expect(frame.fields.image).toEqual(Int32Array.of(1, 2, 3));
  await expect(readText(sample, { atomStyle: 'full' as never })).rejects.toThrow('atomStyle "full" is not supported');
});

test('matches velocities to scattered ids while its arrays grow', async () => {
  const ids = Array.from({ length: 40_000 }, (_, row) => 2 ** 31 - 1 - row * 4096);
  const atoms = ids.map((id, row) => `${id} 1 ${row} 0 0 0 0 ${row}`);
  const velocities = ids.map((id, row) => `${id} ${row} 0 0`).reverse();
  const head = ['title', `${ids.length} atoms`, '1 atom types', 'Atoms'];
  const { fields } = await readText([...head, ...atoms, 'Velocities', ...velocities].join('\n'));
  expect(fields.id).toEqual(Int32Array.from(ids));
  expect(fields.position).toEqual(Float64Array.from(ids.flatMap((_, row) => [row, 0, 0])));
  expect(fields.image).toEqual(Int32Array.from(ids.flatMap((_, row) => [0, 0, row])));
  expect(fields.velocity).toEqual(fields.position);
  await expect(readText([...head, ...atoms.with(-1, atoms[0])].join('\n'))).rejects.toThrow(':40004: duplicate id');
});

test('reads each decimal as the nearest double', async () => {
  const decimal = fc.stringMatching(/^[+-]?([0-9]{1,9}(\.[0-9]{0,12})?|\.[0-9]{1,18})(e[+-]?[0-9]{1,2})?$/);
  const property = fc.asyncProperty(fc.tuple(decimal, decimal, decimal), async (words) => {
    const { fields } = await readText(oneAtom(`1 1 ${words.join(' ')}`));
    expect([...fields.position]).toEqual(words.map(Number));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

describe('the sphere style', () => {
  test('gives radii, masses and angular velocities', async () => {
    expect((await readText(sphereSample)).fields).toStrictEqual({
      ...sampleFrame.fields,
      position: sampleFrame.fields.position.with(5, 7),
      radius: Float64Array.of(1, 0, 0.0005),
      mass: expect.toSatisfy((mass: Float64Array) =>
        [4 * Math.PI, 2.5, (2600e-9 * Math.PI) / 6].every((known, row) => Math.abs(mass[row] / known - 1) < 1e-15),
      ),
      angularVelocity: Float64Array.of(-10, 20, 30, 0, 0, 0, 0.1, 0.2, 0.3),
    });
  });

  test('must be named, since other styles have as many columns', async () => {
    for (const text of [sphereSample.replace('# sphere', ''), oneAtom('1 1 2 3 0 0 0')]) {
      await expect(readText(text)).rejects.toThrow(/columns and no atom style.*atomStyle: 'sphere'.*\(full, /);
      expect((await readText(text, { atomStyle: 'sphere' })).fields.radius[0]).toBe(1);
    }
  });

  test('keeps its radii and masses while its arrays grow', async () => {
    const rows = Array.from({ length: 5000 }, (_, row) => `${row + 1} 1 ${row % 2} ${row + 1} 0 0 0`);
    const { fields } = await readText(['title', '5000 atoms', '1 atom types', 'Atoms # sphere', ...rows].join('\n'));
    expect(fields.radius).toEqual(Float64Array.from(rows, (_, row) => (row % 2) / 2));
    expect(fields.mass.every((mass, row) => row % 2 === 1 || mass === row + 1)).toBe(true);
  });

  test.for([
    ['7 2 2 3', '7 2 -2 3', '12: the diameter is -2, but must not be negative'],
    ['7 2 2 3', '7 2 2 0', '12: the density is 0, but must be positive'],
    ['7 2 2 3', '7 2 1e200 3', '12: the diameter and the density give a mass of Infinity'],
    ['7 2 2 3', '7 2', '12: expected 7 columns (id, type, diameter, density, x, y, z), found 8'],
    ['6 0 0 0', '6', '18: expected 7 columns (id, vx, vy, vz, wx, wy, wz), found 4'],
    ['Atoms', 'Masses\n1 1\n2 1\nAtoms', '10: the sphere style has no Masses section'],
  ])('refuses %s changed to %j', async ([from, to, message]) => {
    await expect(readText(sphereSample.replace(from, to))).rejects.toThrow(`a.data:${message}`);
  });
});

describe('a file as people save or type it reads the same', () => {
  test.for(
    Object.entries({
      CRLF: edited(/\n/g, '\r\n'),
      'CR alone': edited(/\n/g, '\r'),
      'a byte-order mark': `\ufeff${sample}`,
      tabs: edited(/ /g, '\t'),
      'no-break spaces': edited(/ /g, '\u00a0'),
      'indented and padded lines': edited(/\n/g, ' \n  '),
      'extra blank lines': edited(/\n/g, '\n\n'),
      'no blank lines': edited(/\n+/g, '\n'),
      'lines above the title': `\n# made by hand\n${sample}`,
      'a title that is a comment': `# ${sample}`,
      'a title that ends in a keyword': edited(/.*/, '2 kinds, units = lj, of atoms'),
      'comments on and between rows': edited(/(\d)\n/g, '$1# é\n# 1 2 3\n'),
      'a comment after Atoms that is no style': edited('# atomic', '# id type x y z'),
      'upper case': sample.toUpperCase(),
      'lower case': sample.toLowerCase(),
      'no final newline': sample.trimEnd(),
      'Fortran exponents': edited('0.25 1.5 2.75', '2.5D-01 +.15d1 0.275E+001'),
      'whole numbers with a point': edited('7 2 0.25 1.5 2.75 0 0 0', '7.0 2. 0.25 1.5 2.75 0.0 0e0 0'),
      'counts of zero for bonds': edited('2 atom types', '2 atom types\n0 bonds\n0 bond types\n2 extra bond per atom'),
      'Masses last': edited(/(Masses[^P]*)(.*)/s, '$2\n$1'),
    }),
  )('%s', async ([, text]) => {
    expect(await readText(text)).toStrictEqual(sampleFrame);
  });

  test('no title', async () => {
    expect((await readText(edited(/.*\n\n/, ''))).fields).toStrictEqual(sampleFrame.fields);
  });
});

describe('a broken file names the line and the cause', () => {
  test.for<[string, BlobPart, string]>([
    ['a bad number', edited('5.5', '5.5.1'), '23: y is "5.5.1", which is not a finite number'],
    ['hexadecimal', edited('5.5', '0x10'), '23: y is "0x10"'],
    ['NaN', edited('9.5', '-nan'), '29: vz is "-nan", which is not a finite number'],
    ['infinity', edited('5.5', 'Infinity'), '23: y is "Infinity"'],
    ['overflow', edited('5.5', '1e999'), '23: y is "1e999"'],
    [
      'a decimal comma',
      edited('5.5', '5,5'),
      '23: y is "5,5", which is not a finite number. Write decimals with a point',
    ],
    ['a terminal escape', edited('5.5', '\x1b[2J'), '23: y is "\ufffd[2J"'],
    ['a missing column', edited(' 1 0 -2', ' 1 0'), '23: expected 8 columns (id, type, x, y, z, x image'],
    ['a fractional image flag', edited('0 -2', '0 0.5'), '23: z image is "0.5", but must be a whole number'],
    ['too few rows', edited('3 atoms', '4 atoms'), '26: Atoms ends after 3 of 4 rows (line 3 declares 4 atoms)'],
    ['too many rows', edited('3 atoms', '2 atoms'), '24: Atoms has more rows than the 2 expected'],
    ['a cut between rows', edited(/40 7 8.*/s, ''), '28: the file ends after 1 of 3 rows of Velocities'],
    [
      'a cut in a row',
      edited(/ 8 9.5.*/s, ''),
      '29: expected 4 columns (id, vx, vy, vz), found 2: "40 7". The file ends',
    ],
    ['a cut before the atoms', edited(/Atoms #.*/s, ''), '19: the file ends with no Atoms section'],
    ['a duplicate id', edited('40 1 3', '7 1 3'), '24: duplicate id: an earlier atom has the id 7 too'],
    ['an id of 0', edited('40 1 3', '0 1 3'), '24: the id is "0", but must be a whole number from 1'],
    [
      'an id past 32 bits',
      edited('40 1 3', '2147483648 1 3'),
      '24: the id is "2147483648", but must be a whole number from 1 to 2147483647',
    ],
    ['an unknown type', edited('40 1 3', '40 3 3'), '24: unknown type "3": the header declares the types 1 to 2'],
    ['a velocity for no atom', edited('40 7 8', '41 7 8'), '29: a velocity for the id 41, which no atom has'],
    ['two velocities for an atom', edited('40 7 8', '2 7 8'), '29: a second velocity for the id 2'],
    ['velocities first', edited(/(Atoms #[^V]*)(.*)/s, '$2$1'), '20: Velocities must come after Atoms'],
    ['a mass of 0', edited('2 40', '2 0'), '13: the mass of type 2 is 0, but must be positive'],
    ['two masses for a type', edited('2 40', '1 40'), '13: a second mass for type 1'],
    ['two rows for a pair', edited('2 0.5 0.88', '1 0.5 0.88'), '18: a second row for the pair of types 1 and 1'],
    ['two pair styles', `${sample}PairIJ Coeffs # morse`, '31: the pair style differs from "lj/cut"'],
    ['a repeated section', `${sample}Masses\n`, '31: the section Masses is repeated from line 10'],
    ['an unknown section', edited('Velocities', 'Velocity'), '26: unknown section "Velocity"'],
    ['an unknown header line', edited('ylo yhi', 'ylo yih'), '7: unknown header line "0 6 ylo yih"'],
    ['a mistyped first header line', edited('3 atoms', '0 1 xlo xih\n3 atoms'), '3: unknown header line'],
    ['a repeated header line', edited('ylo yhi', 'xlo xhi'), '7: "xlo xhi" is repeated from line 6'],
    ['a missing bound', edited('0 6 ylo', '6 ylo'), '7: "ylo yhi" takes 2 numbers, not 1'],
    ['an empty box', edited('0 6 ylo', '6 6 ylo'), '7: ylo (6) must be less than yhi (6)'],
    ['a flat box', edited(boxLines, '0 1 0 avec\n'), '6: avec, bvec and cvec must be right-handed'],
    [
      'two kinds of box',
      edited('0 6 ylo yhi', '0 6 0 bvec'),
      '7: the box is given both by its edge vectors and by "xlo xhi"',
    ],
    ['no count', edited('3 atoms', ''), '10: the header has no line such as "500 atoms"'],
    ['no types', edited('2 atom types', ''), '10: the header declares no types'],
    ['a negative count', edited('3 atoms', '-3 atoms'), '3: the number of atoms is "-3"'],
    ['a billion types', edited('2 atom types', '1000000000 atom types'), '15: Masses ends after 2 of 1000000000 rows'],
    ['bonds', edited('3 atoms', '3 atoms\n2 bonds'), '4: bonds are not supported'],
    ['a Bonds section', `${sample}Bonds\n\n1 1 2 7\n`, '31: the section "Bonds" is not supported'],
    ['type labels', edited('Masses', 'Atom Type Labels'), '10: the section "Atom Type Labels" is not supported'],
    [
      'a hybrid pair style',
      edited(pairSection, 'Pair Coeffs # hybrid\n'),
      '15: the pair style "hybrid" is not supported',
    ],
    ['another named style', edited('# atomic', '# full/kk'), '20: the atom style full is not supported'],
    [
      'another unnamed style',
      oneAtom('1 1 0 1 2 3'),
      '6: found 6 columns, where the atomic style has 5, or 8 with image flags. The styles that have 6 (charge, bond',
    ],
    ['nothing', '', '1: the file is empty'],
    [
      'a dump',
      'ITEM: TIMESTEP\n0\n',
      '1: this is not a LAMMPS data file or XYZ, the formats that are read: it looks like a LAMMPS dump',
    ],
    [
      'UTF-16',
      Buffer.from(sample, 'utf16le'),
      '1: this is not a LAMMPS data file or XYZ, the formats that are read: it is compressed, binary or not saved as UTF-8',
    ],
  ])('%s', async ([, text, message]) => {
    await expect(readText(text)).rejects.toThrow(`a.data:${message}`);
  });

  test('a billion atoms in a small file, with nothing big allocated', async () => {
    const before = process.memoryUsage().arrayBuffers;
    await expect(readText(edited('3 atoms', '1000000000 atoms'))).rejects.toThrow('after 3 of 1000000000 rows');
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(1e6);
  });
});
