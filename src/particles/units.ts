/** The unit systems, with LAMMPS's names and constants, so that its files and results carry over. */

export interface UnitSystem {
  /** Boltzmann's constant, as energy over temperature. */
  readonly boltzmann: number;
  /** The energy of a unit of mass times velocity squared. */
  readonly kinetic: number;
  /** The pressure of a unit of energy over volume. */
  readonly pressure: number;
}

export const UNITS = {
  lj: { boltzmann: 1, kinetic: 1, pressure: 1 },
  real: { boltzmann: 0.0019872067, kinetic: 48.88821291 ** 2, pressure: 68568.415 },
  metal: { boltzmann: 8.617343e-5, kinetic: 1.0364269e-4, pressure: 1.6021765e6 },
  si: { boltzmann: 1.3806504e-23, kinetic: 1, pressure: 1 },
} as const satisfies Record<string, UnitSystem>;

export type Units = keyof typeof UNITS;

export function unitsNamed(name: string): UnitSystem {
  if (Object.hasOwn(UNITS, name)) return UNITS[name as Units];
  throw new TypeError(`the particles are in ${name} units, and a scene can use ${Object.keys(UNITS).join(', ')}`);
}

/** The motion of the centre of mass is not heat. */
export function degreesOfFreedom(count: number): number {
  return Math.max(0, 3 * count - 3);
}
