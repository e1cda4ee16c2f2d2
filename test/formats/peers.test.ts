import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openTrajectory, readFrame, readFrames } from 'tilework/formats';
import { expect, test } from 'vitest';
import { requirePrograms } from '../support/requirements.ts';
import { edited, sampleFrame, scratchFolder, sphereSample } from './samples.ts';

test('reads what LAMMPS writes back from a tilted file as the same atoms', async (context) => {
  requirePrograms(context, 'lmp');
  const cwd = scratchFolder();
  // LAMMPS wraps an atom that is outside the box, so each is put inside.
  writeFileSync(
    join(cwd, 'in.data'),
    edited('zlo zhi\n', 'zlo zhi\n0.25 -0.5 -1 xy xz yz\n').replace('5.5 9', '4.5 7'),
  );
  const input = 'pair_style lj/cut 2.5\npair_modify mix arithmetic\nread_data in.data\nwrite_data out.data pair ij\n';
  execFileSync('lmp', ['-log', 'none'], { cwd, input });
  const [ours, theirs] = await Promise.all(['in.data', 'out.data'].map((name) => readFrame(join(cwd, name))));
  expect(theirs.box).toEqual(ours.box);
  expect(theirs.fields).toEqual({ ...ours.fields, position: expect.any(Float64Array) });
  // It takes tilted positions to fractions and back.
  for (const [at, value] of ours.fields.position.entries()) expect(theirs.fields.position[at]).toBeCloseTo(value, 12);
  expect(theirs.pairCoefficients?.style).toBe('lj/cut');
  expect(theirs.pairCoefficients?.rows[1]).toEqual({
    types: [1, 2],
    values: [expect.closeTo(0.5 ** 0.5, 5), 0.94, 2.5],
  });
});

test('gives spheres the radii, masses and spins that LAMMPS gives them, and carries them through XYZ', async (context) => {
  requirePrograms(context, 'lmp');
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'in.data'), sphereSample);
  const dump = 'write_dump all custom out.dump id radius mass vx vy vz omegax omegay omegaz modify format float %.17g';
  execFileSync('lmp', ['-log', 'none'], { cwd, input: `atom_style sphere\nread_data in.data\n${dump}\n` });
  const theirs = readFileSync(join(cwd, 'out.dump'), 'utf8').trim().split('\n').slice(-3);
  const frame = await readFrame(join(cwd, 'in.data'));
  const { id, radius, mass, velocity, angularVelocity } = frame.fields;
  const ours = Array.from(id, (_, row) => [
    id[row],
    radius[row],
    mass[row],
    ...[velocity, angularVelocity].flatMap((field) => [...field.subarray(3 * row, 3 * row + 3)]),
  ]);
  expect(ours).toEqual(theirs.map((line) => line.trim().split(' ').map(Number)));

  const writer = await openTrajectory(join(cwd, 'a.xyz'));
  await writer.write(frame);
  await writer.close();
  expect((await readFrame(join(cwd, 'a.xyz'))).fields).toEqual(frame.fields);
});

test('ASE reads a trajectory', async (context) => {
  requirePrograms(context, 'ase');
  const path = join(scratchFolder(), 'a.xyz');
  const vectors = [
    [5, 0, 0],
    [1, 6, 0],
    [-2, 3, 7],
  ] as const;
  const force = [1 / 3, 1e-300, 1e21, 4, 5, 6, 7, 8, 9];
  const writer = await openTrajectory(path);
  await writer.write(
    {
      count: 3,
      box: { origin: [-1, 0, 0.5], vectors, periodic: [true, false, true] },
      fields: { ...sampleFrame.fields, force, hash: Uint32Array.of(1, 2, 2 ** 32 - 1), spin: [1, 2, 3, 4, 5, 6] },
    },
    { step: 100, time: 0.5 },
  );
  await writer.write({ count: 2, fields: { position: [1, 2, 3, 4, 5, 6], type: [118, 119] } });
  await writer.close();

  // The `ase` command runs on whichever Python has the package.
  const script = `
import json
print(json.dumps({
  'symbols': atoms.get_chemical_symbols(), 'cell': atoms.cell[:], 'pbc': atoms.pbc, **atoms.info, **atoms.arrays,
  **(atoms.calc.results if atoms.calc else {}),
}, default=lambda value: value.tolist()))`;
  const output = execFileSync('ase', ['convert', path, `${path}.traj`, '--exec-code', script], { encoding: 'utf8' });
  const [first, second] = output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(first).toMatchObject({
    symbols: ['He', 'H', 'H'],
    cell: vectors,
    pbc: [true, false, true],
    Origin: [-1, 0, 0.5],
    step: 100,
    time: 0.5,
    id: [7, 2, 40],
    type: [2, 1, 1],
    mass: [40, 1.5, 1.5],
    hash: [1, 2, 2 ** 32 - 1],
    spin: [
      [1, 2],
      [3, 4],
      [5, 6],
    ],
  });
  expect(first.positions.flat()).toEqual([...sampleFrame.fields.position]);
  expect(first.velo.flat()).toEqual([...sampleFrame.fields.velocity]);
  expect(first.forces.flat()).toEqual(force);
  expect(second).toMatchObject({ symbols: ['Og', 'X'], pbc: [false, false, false], id: [1, 2] });
});

// Other people's files are not part of the project. They are checked where they lie beside it.
const reference = new URL('../../../shared/reference/files/', import.meta.url);
if (existsSync(reference)) {
  const { files } = JSON.parse(readFileSync(new URL('expected.json', reference), 'utf8'));
  test.for(Object.keys(files))('gives the known values of %s, or refuses it', async (name) => {
    const expected = files[name];
    if (/xyz/.test(expected.format)) {
      const frames = [];
      for await (const { count, box = null, fields, species } of readFrames(new URL(name, reference))) {
        const lowest = {
          id: null,
          species: species[fields.type[0] - 1],
          position: [...fields.position.subarray(0, 3)],
        };
        frames.push({ count, box, lowest });
      }
      const { particle_count: count, box, lowest } = expected;
      return expect(frames).toEqual(expected.frames ?? [{ count, box, lowest }]);
    }
    const isSphere = expected.atom_style === 'sphere';
    const reading = readFrame(new URL(name, reference), isSphere ? { atomStyle: 'sphere' } : {});
    if (expected.atom_style !== 'atomic' && !isSphere) {
      return expect(reading).rejects.toThrow(/:\d+: .*(not supported|not a LAMMPS data file)/);
    }
    const { count, box, fields } = await reading;
    const row = fields.id.indexOf(expected.lowest.id);
    expect({ count, box }).toMatchObject({ count: expected.particle_count, box: expected.box });
    expect([...fields.position.subarray(3 * row, 3 * row + 3)]).toEqual(expected.lowest.position);
  });
}
