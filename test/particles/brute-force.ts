/** The search that the engine's is checked against: every particle against every image of every other. */
import type { Box } from 'tilework/formats';

/** Visits each ordered pair closer than `cutoff`, a particle and its own images included. */
export function forEachPair(
  positions: ArrayLike<number>,
  box: Box | undefined,
  cutoff: number,
  visit: (i: number, j: number, separation: number[], distance: number) => void,
): void {
  const along = (i: number, j: number, axis: number): number[] => {
    const gap = positions[3 * i + axis] - positions[3 * j + axis];
    if (!box?.periodic[axis]) return Math.abs(gap) < cutoff ? [gap] : [];
    const edge = box.vectors[axis][axis];
    const gaps = [];
    for (let turn = Math.ceil((-cutoff - gap) / edge); gap + turn * edge < cutoff; turn++) gaps.push(gap + turn * edge);
    return gaps;
  };
  for (let i = 0; i < positions.length / 3; i++) {
    for (let j = 0; j < positions.length / 3; j++) {
      for (const x of along(i, j, 0)) {
        for (const y of along(i, j, 1)) {
          for (const z of along(i, j, 2)) {
            const distance = Math.sqrt(x * x + y * y + z * z);
            if (distance < cutoff && (i !== j || distance > 0)) visit(i, j, [x, y, z], distance);
          }
        }
      }
    }
  }
}
