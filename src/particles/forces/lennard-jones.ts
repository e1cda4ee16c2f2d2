/** The 12-6 potential, U = 4ε ((σ/r)¹² − (σ/r)⁶), of J. E. Lennard-Jones, "Cohesion", Proc. Phys. Soc. 43 (1931). */

import type { Vec3 } from '../../data/vector.ts';
import { check } from '../options.ts';
import type { BoundForce, Force, PairResult, Population } from './force.ts';
import {
  type Coefficients,
  coefficientTable,
  isSameForAll,
  type LennardJonesOptions,
  Options,
} from './lennard-jones-table.ts';
import { pairForce } from './pair-force.ts';

export type LennardJonesParameters = { -readonly [K in 'epsilon' | 'sigma']: LennardJonesOptions[K] };

/**
 * @example
 * lennardJones({ epsilon: 1, sigma: 1, cutoff: 2.5 });
 * lennardJones({ epsilon: [1, 0.5], sigma: [1, 0.88], cutoff: 2.5, mixing: 'arithmetic', shift: true });
 */
export function lennardJones(options: LennardJonesOptions = {}): Force<LennardJonesParameters> {
  const settings = check(Options, options, 'lennardJones');
  const parameters = Object.seal({ epsilon: settings.epsilon, sigma: settings.sigma });
  const current = (): LennardJonesOptions => check(Options, { ...settings, ...parameters }, 'lennardJones');
  return Object.freeze({ parameters, bind: (population: Population) => bind(current, population) });
}

function bind(current: () => LennardJonesOptions, population: Population): BoundForce {
  const shift = current().shift ?? false;
  const uniform = isSameForAll(current(), population);
  const workOut = (): Coefficients[][] => {
    if (uniform && !isSameForAll(current(), population))
      throw new TypeError('lennardJones: epsilon and sigma began as one number for all types, and must stay so');
    return coefficientTable(current(), uniform ? { ...population, typeCount: 1 } : population);
  };
  const table = workOut();
  const tableNow = (): Coefficients[][] => withSameCutoffs(table, workOut());
  const cutoff = table.flat().reduce((longest, pair) => Math.max(longest, pair.cutoff), 0);
  if (uniform) {
    const force = pairForce(
      { cutoff, reciprocal: true, parameters: table[0][0] },
      (separation, _self, _other, pair) => {
        'use kernel';
        return twelveSix(separation, pair, shift);
      },
    );
    return { ...force.bind(population), values: () => tableNow()[0][0] };
  }
  const force = pairForce({ cutoff, reciprocal: true, parameters: { table } }, (separation, self, other, { table }) => {
    'use kernel';
    const pair = { ...table[self.type - 1][other.type - 1] };
    const within = separation.lengthSquared() < pair.cutoff ** 2;
    return twelveSix(separation, { ...pair, epsilon: within ? pair.epsilon : 0 }, shift);
  });
  return { ...force.bind(population), values: () => ({ table: tableNow() }) };
}

/** The lists are made for the first cutoffs. Setting epsilon and sigma puts the file's rows aside, cutoffs and all. */
function withSameCutoffs(first: Coefficients[][], table: Coefficients[][]): Coefficients[][] {
  for (const [a, row] of table.entries()) {
    const b = row.findIndex(({ cutoff }, b) => cutoff !== first[a][b].cutoff);
    if (b < 0) continue;
    throw new TypeError(
      `lennardJones: replacing the file's coefficients would change the cutoff of types ${a + 1} and ${b + 1} from ${first[a][b].cutoff} to ${row[b].cutoff}: start a new simulation from simulation.frame()`,
    );
  }
  return table;
}

/** Written in ratios, so that SI values stay inside an f32's range. */
function twelveSix(separation: Vec3, { epsilon, sigma, cutoff }: Coefficients, shift: boolean): PairResult {
  'use kernel';
  const inverse = 1 / separation.lengthSquared();
  const potential = (sixth: number): number => 4 * epsilon * sixth * (sixth - 1);
  const sixth = (sigma ** 2 * inverse) ** 3;
  return {
    force: separation.mul((48 * epsilon * sixth - 24 * epsilon) * (sixth * inverse)),
    energy: shift ? potential(sixth) - potential((sigma / cutoff) ** 6) : potential(sixth),
  };
}
