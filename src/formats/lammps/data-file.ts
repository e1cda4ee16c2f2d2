/**
 * A LAMMPS *data file* holds one frame: a title, a header, and sections in any order. LAMMPS's manual defines it under
 * `read_data`.
 */

import type { LoadedFrame, PairCoefficients } from '../frame.ts';
import type { Rows } from '../rows.ts';
import type { AtomStyle } from './atom-style.ts';
import { Atoms, readAtoms, readVelocities, type Velocities } from './atoms.ts';
import { readHeader } from './header.ts';
import { type Heading, readHeading } from './section.ts';
import { readMasses, readPairCoefficients } from './types.ts';

export async function readDataFile(rows: Rows, atomStyle: AtomStyle | undefined): Promise<LoadedFrame> {
  const header = await readHeader(rows);
  const headingLines = new Map<Heading, number>();
  let atoms = new Atoms();
  let velocities: Velocities | undefined;
  let masses: Map<number, number> | undefined;
  let pairCoefficients: PairCoefficients | undefined;
  while (rows.wordCount > 0) {
    const heading = readHeading(rows);
    if (headingLines.has(heading)) {
      throw rows.error(`the section ${heading} is repeated from line ${headingLines.get(heading)}`);
    }
    headingLines.set(heading, rows.line);
    switch (heading) {
      case 'Atoms':
        atoms = await readAtoms(rows, header, atomStyle);
        break;
      case 'Velocities':
        velocities = await readVelocities(rows, header, atoms);
        break;
      case 'Masses':
        masses = await readMasses(rows, header);
        break;
      case 'Pair Coeffs':
      case 'PairIJ Coeffs':
        pairCoefficients = await readPairCoefficients(
          rows,
          header,
          heading === 'Pair Coeffs' ? 1 : 2,
          pairCoefficients,
        );
        break;
    }
  }

  const { count, countLine, box, typeCount, units } = header;
  const { id, type, position, image, spheres } = atoms;
  if (id.length < count) {
    throw rows.error(
      `the file ends with no Atoms section (line ${countLine} declares ${count} atoms). It may be cut off`,
    );
  }
  if (spheres && masses) {
    const reason = 'the sphere style has no Masses section: each mass follows from the density in Atoms. Remove it';
    throw rows.error(reason, headingLines.get('Masses'));
  }
  const mass = masses && massOfEach(type, masses);
  return {
    count,
    box,
    fields: { id, type, position, ...(mass && { mass }), ...spheres, ...velocities, ...(image && { image }) },
    typeCount,
    ...(units && { units }),
    ...(pairCoefficients && { pairCoefficients }),
  };
}

function massOfEach(types: Int32Array, masses: ReadonlyMap<number, number>): Float64Array {
  return new Float64Array(types.length).map((_, row) => masses.get(types[row]) as number);
}
