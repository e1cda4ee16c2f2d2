/**
 * The triangles of marching cubes (Lorensen and Cline, 1987), worked out for each case.
 *
 * Bit `axis` of a *corner* is its coordinate on that axis. An *edge* is `3 * corner + axis`, from its lower end. Bit
 * `corner` of a *case* says whether that corner is inside.
 */

/** A case's row holds its number of triangles, and then three edges for each. */
export const CASE_WIDTH = 16;

/** The corners of each side, anticlockwise from outside. */
const SIDES = [0, 1, 2].flatMap((axis) => {
  const [u, w] = [1 << ((axis + 1) % 3), 1 << ((axis + 2) % 3)];
  return [[0, w, u | w, u], [0, u, u | w, w].map((corner) => corner | (1 << axis))];
});

let table: Int32Array | undefined;

export function cubeCases(): Int32Array {
  if (table) return table;
  table = new Int32Array(256 * CASE_WIDTH);
  for (let inside = 0; inside < 256; inside++) {
    const edges = loopsOf(inside).flatMap(fanOf);
    table.set([edges.length / 3, ...edges], inside * CASE_WIDTH);
  }
  return table;
}

/**
 * On each side, a segment cuts off each run of corners that are inside. That depends on the side alone, so the two cubes
 * that share it agree, and the mesh has no cracks. The segments join into loops, anticlockwise from outside the shape.
 */
function loopsOf(inside: number): number[][] {
  const next = new Map<number, number>();
  for (const side of SIDES) {
    const isInside = (k: number): boolean => ((inside >> side[k % 4]) & 1) === 1;
    for (let entry = 0; entry < 4; entry++) {
      if (isInside(entry) || !isInside(entry + 1)) continue;
      let exit = entry + 1;
      while (isInside(exit + 1)) exit++;
      next.set(edgeOf(side, entry), edgeOf(side, exit));
    }
  }
  const loops: number[][] = [];
  for (const start of next.keys()) {
    const loop = [start];
    for (let edge = next.get(start) as number; edge !== start; edge = next.get(edge) as number) loop.push(edge);
    for (const edge of loop) next.delete(edge);
    loops.push(loop);
  }
  return loops;
}

/** No diagonal may lie in a side, where the next cube could draw it too. */
function fanOf(loop: readonly number[]): number[] {
  const turns = loop.map((_, first) => [...loop.slice(first), ...loop.slice(0, first)]);
  const [apex, ...rim] = turns.find(
    ([from, ...others]) => !others.slice(1, -1).some((to) => shareSide(from, to)),
  ) as number[];
  return rim.slice(1).flatMap((edge, k) => [apex, rim[k], edge]);
}

function shareSide(...edges: number[]): boolean {
  return SIDES.some((side) => edges.every((edge) => side.some((_, k) => edgeOf(side, k) === edge)));
}

/** The edge from a side's corner `k` to its next. */
function edgeOf(side: readonly number[], k: number): number {
  const [from, to] = [side[k % 4], side[(k + 1) % 4]];
  return 3 * (from & to) + Math.log2(from ^ to);
}
