/** A small data file with every section that is read, and the frame that it holds. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type ReadOptions, readFrame } from 'tilework/formats';
import { onTestFinished } from 'vitest';

export const sample = `Three atoms, units = lj

3 atoms
2 atom types

-1 4 xlo xhi
0 6 ylo yhi
0.5 7.5 zlo zhi

Masses

1 1.5
2 40

Pair Coeffs # lj/cut/omp

1 1 1
2 0.5 0.88

Atoms # atomic

7 2 0.25 1.5 2.75 0 0 0
2 1 -0.125 5.5 9 1 0 -2
40 1 3 0.001 1.25 0 3 0

Velocities

2 4 5 6
40 7 8 9.5
7 -1 2 3
`;

export const sampleFrame = {
  count: 3,
  typeCount: 2,
  units: 'lj',
  box: {
    origin: [-1, 0, 0.5],
    vectors: [
      [5, 0, 0],
      [0, 6, 0],
      [0, 0, 7],
    ],
    periodic: [true, true, true],
  },
  fields: {
    id: Int32Array.of(7, 2, 40),
    type: Int32Array.of(2, 1, 1),
    position: Float64Array.of(0.25, 1.5, 2.75, -0.125, 5.5, 9, 3, 0.001, 1.25),
    mass: Float64Array.of(40, 1.5, 1.5),
    velocity: Float64Array.of(-1, 2, 3, 4, 5, 6, 7, 8, 9.5),
    image: Int32Array.of(0, 0, 0, 1, 0, -2, 0, 3, 0),
  },
  pairCoefficients: {
    style: 'lj/cut',
    rows: [
      { types: [1, 1], values: [1, 1] },
      { types: [2, 2], values: [0.5, 0.88] },
    ],
  },
} as const;

/** Two grains and a point particle. */
export const sphereSample = `Spheres

3 atoms
2 atom types

-1 4 xlo xhi
0 6 ylo yhi
0.5 7.5 zlo zhi

Atoms # sphere

7 2 2 3 0.25 1.5 2.75 0 0 0
2 1 0 2.5 -0.125 5.5 7 1 0 -2
40 1 0.001 2600 3 0.001 1.25 0 3 0

Velocities

2 4 5 6 0 0 0
40 7 8 9.5 0.1 0.2 0.3
7 -1 2 3 -10 20 30
`;

/** The sample with one change, which must apply. */
export function edited(from: string | RegExp, to: string): string {
  const text = sample.replace(from, to);
  if (text === sample) throw new Error(`the sample has no ${from}`);
  return text;
}

export function readText(text: BlobPart, options?: ReadOptions) {
  return readFrame(new File([text], 'a.data'), options);
}

/** An empty folder that lasts as long as the test. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'tilework-formats-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}
