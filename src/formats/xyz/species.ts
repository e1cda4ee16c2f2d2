/**
 * A particle's *species* is the name that an XYZ file gives its type. ASE takes only chemical symbols and `X`, and
 * OVITO tells types apart by this name, so a type with no name of the user's gets the element of its number.
 */

import { quote } from '../file-error.ts';

const elements = (
  'H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr Nb ' +
  'Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au ' +
  'Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts ' +
  'Og'
).split(' ');

/** Gives a type's species, or nothing where the user's names leave it out. */
export type SpeciesOf = (type: number) => string | undefined;

/** `names` starts at type 1. */
export function speciesFrom(names: readonly string[] | undefined): SpeciesOf {
  if (names === undefined) return (type) => elements[type - 1] ?? 'X';
  if (!Array.isArray(names)) throw new TypeError("species is a list of names, from type 1 on: ['Ar', 'Kr']");
  const checked = names.map((name: unknown) => {
    if (typeof name === 'string' && /^[A-Za-z][\w+.-]*$/.test(name)) return name;
    throw new RangeError(`the species ${quote(String(name))} must be a letter and then letters, digits or _ + - .`);
  });
  return (type) => checked[type - 1];
}
