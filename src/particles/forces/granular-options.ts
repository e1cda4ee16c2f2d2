/** The options of `hooke` and `hertz`, and the coefficients that they come to. */

import * as v from 'valibot';
import { check, finite, nonNegative, positive } from '../options.ts';
import type { UnitSystem } from '../units.ts';

export type Model = 'hooke' | 'hertz';

export interface HookeOptions {
  /** LAMMPS's `Kn`. */
  readonly stiffness?: number;
  /** LAMMPS's `Kt`. The default is 2/7 of `stiffness`. */
  readonly tangentialStiffness?: number;
  /** The speed after a head-on collision over the speed before. Give this or `damping`. */
  readonly restitution?: number;
  /** LAMMPS's `gamma_n`. */
  readonly damping?: number;
  /** LAMMPS's `gamma_t`. The default is half of `damping`. */
  readonly tangentialDamping?: number;
  /** Coulomb's coefficient. */
  readonly friction: number;
}

export interface HertzOptions extends HookeOptions {
  /** Give this and `poissonsRatio`, or else `stiffness`. */
  readonly youngsModulus?: number;
  readonly poissonsRatio?: number;
}

/** With a restitution, a damping is to be multiplied by a square root of mass, and else by a mass. */
export type Coefficients = Record<
  'stiffness' | 'tangentialStiffness' | 'damping' | 'tangentialDamping' | 'friction',
  number
>;

const atMost = (most: number): v.MaxValueAction<number, number, string> => v.maxValue(most, `must be at most ${most}`);

const SHARED = {
  stiffness: positive,
  tangentialStiffness: v.optional(positive),
  restitution: v.optional(v.pipe(positive, atMost(1))),
  damping: v.optional(nonNegative),
  tangentialDamping: v.optional(nonNegative),
  friction: nonNegative,
};

const OPTIONS = {
  hooke: v.strictObject(SHARED),
  hertz: v.strictObject({
    ...SHARED,
    stiffness: v.optional(positive),
    youngsModulus: v.optional(positive),
    poissonsRatio: v.optional(v.pipe(finite, v.gtValue(-1, 'must be more than -1'), atMost(0.5))),
  }),
};

export function settingsOf(model: Model, options: HertzOptions): HertzOptions {
  const settings: HertzOptions = check(OPTIONS[model], options, model);
  const has = (name: keyof HertzOptions): boolean => settings[name] !== undefined;
  if (has('restitution') === has('damping')) throw new TypeError(`${model}: give either restitution or damping`);
  if (has('restitution') && has('tangentialDamping'))
    throw new TypeError(`${model}: tangentialDamping goes with damping, and restitution sets both`);
  if (has('stiffness') === has('youngsModulus') || has('youngsModulus') !== has('poissonsRatio'))
    throw new TypeError(`${model}: give either stiffness, or youngsModulus and poissonsRatio`);
  return settings;
}

export function coefficientsOf(model: Model, settings: HertzOptions, units: UnitSystem): Coefficients {
  const { youngsModulus = 0, poissonsRatio = 0, restitution, damping = 0, friction } = settings;
  // Two spheres of one material, after Hertz, and after Mindlin, J. Appl. Mech. 16 (1949).
  const normal = settings.stiffness ?? (2 * youngsModulus) / (3 * (1 - poissonsRatio ** 2));
  const mindlin = (2 * youngsModulus) / ((2 - poissonsRatio) * (1 + poissonsRatio));
  const tangential = settings.tangentialStiffness ?? (youngsModulus > 0 ? mindlin : (2 / 7) * normal);
  const pressureUnit = model === 'hertz' ? units.pressure : 1;
  const springs = { stiffness: normal / pressureUnit, tangentialStiffness: tangential / pressureUnit, friction };
  if (restitution === undefined)
    return { ...springs, damping, tangentialDamping: settings.tangentialDamping ?? damping / 2 };
  // Both are exact at every speed: for Hertz, see Antypov and Elliott, EPL 94, 50004 (2011).
  const ratio = Math.abs(Math.log(restitution)) / Math.hypot(Math.log(restitution), Math.PI);
  const dashpot = (factor: number, stiffness: number): number => ratio * Math.sqrt(factor * stiffness * units.kinetic);
  return {
    ...springs,
    damping: dashpot(model === 'hertz' ? 5 : 4, springs.stiffness),
    tangentialDamping: dashpot(model === 'hertz' ? 10 / 3 : 4, springs.tangentialStiffness),
  };
}
