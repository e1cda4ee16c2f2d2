import { existsSync, readFileSync } from 'node:fs';
import { fromFile, lattice, lennardJones, type Simulation } from 'tilework/particles';
import { describe, expect, test } from 'vitest';
import { onEveryDevice, precisionsOf } from '../support/devices.ts';
import { forEachPair } from './brute-force.ts';
import { boxOf, expectWithin, plainLennardJones, relativeError, start } from './samples.ts';

const folder = new URL('../../../shared/reference/', import.meta.url);
const textOf = (name: string) => readFileSync(new URL(name, folder), 'utf8');

type Case = { file: string; N: number; L: number; rc: number; Upair: number; Wpair: number; forces: number[][] };

/** At rest, the pressure is the virial over three volumes. */
async function totalsOf(simulation: Simulation, volume: number) {
  const { potentialEnergy, pressure } = await simulation.observe();
  return { energy: potentialEnergy, virial: 3 * volume * pressure! };
}

onEveryDevice((open, kind) => {
  test('an fcc crystal has the energy and the virial of its shells of neighbours', async () => {
    const crystal = lattice({ kind: 'fcc', cells: [1, 2, 3], spacing: 1.6 });
    const simulation = await start(await open({ precision: kind === 'webgpu' ? 'mixed' : 'f64' }), crystal, [
      plainLennardJones(),
    ]);
    const digits = simulation.device.precision === 'f64' ? 10 : 3;
    const overShells = (term: (sixth: number) => number) =>
      [12, 6, 24, 12].reduce((sum, size, k) => sum + (24 / 2) * size * term(((1.6 ** 2 * (k + 1)) / 2) ** -3), 0);
    expect(await totalsOf(simulation, 6 * 1.6 ** 3)).toEqual({
      energy: expect.closeTo(
        overShells((sixth) => 4 * sixth * (sixth - 1)),
        digits,
      ),
      virial: expect.closeTo(
        overShells((sixth) => 24 * sixth * (2 * sixth - 1)),
        digits,
      ),
    });
  });
});

// The data is not the project's to copy, so these tests exist only where it lies beside the checkout.
if (existsSync(folder)) {
  const cases: Case[] = JSON.parse(textOf('nist/lammps.json')).cases;
  const published: Case[] = JSON.parse(textOf('nist/published.json'));

  onEveryDevice((open, kind) => {
    describe.each(precisionsOf(kind))('in %s', (precision) => {
      async function expectCase({ file, N, L, rc, Upair, Wpair, forces }: Case, copies: number) {
        const rows = textOf(`nist/${file}`).trim().split('\n').slice(2);
        const one = rows.flatMap((row) => row.trim().split(/\s+/).slice(1).map(Number));
        const turns = [...Array(copies).keys()];
        const position = turns.flatMap((turn) => one.map((at, k) => (k % 3 ? at : at + turn * L)));
        const box = boxOf([copies * L, L, L], [-L / 2, -L / 2, -L / 2]);
        const force = lennardJones({ epsilon: 1, sigma: 1, cutoff: rc });
        const simulation = await start(await open({ precision }), { count: copies * N, box, fields: { position } }, [
          force,
        ]);
        const { energy, virial } = await totalsOf(simulation, copies * L ** 3);
        expectWithin('energy', energy / copies / Upair - 1, precision === 'f64' ? 1e-10 : 1e-4);
        expectWithin('virial', virial / copies / Wpair - 1, precision === 'f64' ? 1e-10 : 1e-4);

        // In mixed precision, a pair this near the cutoff may count either way.
        const unsure = new Set<number>();
        if (precision === 'mixed')
          forEachPair(one, boxOf([L, L, L]), rc + 1e-5, (i, _j, _, distance) => distance > rc - 1e-5 && unsure.add(i));
        const sure = (_: number, k: number) => !unsure.has(Math.floor(k / 3) % N);
        const expected = turns.flatMap(() => forces.flat()).filter(sure);
        const actual = [...(await simulation.read('force'))].filter(sure);
        expectWithin('forces', relativeError(actual, expected), precision === 'f64' ? 1e-10 : 3e-5);
        return [energy, virial].map((total) => Number(total.toPrecision(5)));
      }

      test.each(cases.filter(({ N }) => kind !== 'js' || N < 100))(
        "NIST's $file with a cutoff of $rc",
        async (item) => {
          const totals = await expectCase(item, 1);
          const { Upair, Wpair } = published.find(({ file, rc }) => file === item.file && rc === item.rc)!;
          if (precision === 'f64') expect(totals).toEqual([Upair, Wpair]);
        },
      );

      if (kind === 'js') return;

      test("NIST's lj-1.xyz, 64 times along x", async () => {
        await expectCase(cases[0], 64);
      });

      test.each([
        ['geometric', 'pe_per_atom_geometric_mixing_default'],
        ['arithmetic', 'pe_per_atom_arithmetic_mixing'],
      ] as const)("a data file's mixture with %s mixing", async (mixing, key) => {
        const name = 'atomic_lj_mixture.data';
        const expected = JSON.parse(textOf('files/expected.json')).files[name].physics_reference[key];
        const particles = fromFile(new URL(`files/${name}`, folder));
        const simulation = await start(await open({ precision }), particles, [lennardJones({ cutoff: 4, mixing })]);
        const { potentialEnergy, count } = await simulation.observe();
        expectWithin('energy', potentialEnergy / count / expected - 1, precision === 'f64' ? 1e-10 : 1e-4);
      });
    });
  });
}
