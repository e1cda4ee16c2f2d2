/** *Outlines* are the edges of boxes. Where particles hide an edge it still shows faintly. */

import { BufferAttribute, BufferGeometry, GreaterDepth, Group, LineBasicMaterial, LineSegments, Sphere } from 'three';
import type { Bounds, Picture } from '../feed.ts';

type Cell = NonNullable<Picture['box']>;

/** The ends of the 12 edges. Bit k of a corner says whether it lies at the far end of the box's vector k. */
const ENDS = [0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 1, 3, 4, 6, 5, 7, 0, 4, 1, 5, 2, 6, 3, 7];

export class Outlines {
  readonly group = new Group();
  private readonly geometry = new BufferGeometry();
  private readonly materials: LineBasicMaterial[];
  private ends = new BufferAttribute(new Float32Array(0), 3);

  constructor(color: string, opacity: number, hiddenOpacity: number) {
    this.materials = lineMaterials(color, opacity, hiddenOpacity);
    this.geometry.boundingSphere = new Sphere();
    for (const material of this.materials)
      this.group.add(Object.assign(new LineSegments(this.geometry, material), { frustumCulled: false }));
  }

  show(cells: readonly Cell[]): void {
    this.group.visible = cells.length > 0;
    if (this.ends.count < ENDS.length * cells.length) {
      this.geometry.dispose();
      this.ends = new BufferAttribute(new Float32Array(3 * ENDS.length * cells.length), 3);
      this.geometry.setAttribute('position', this.ends);
    }
    let at = 0;
    for (const { origin, vectors } of cells) {
      for (const corner of ENDS) {
        for (let axis = 0; axis < 3; axis++) {
          let coordinate = origin[axis];
          for (let edge = 0; edge < 3; edge++) if ((corner >> edge) & 1) coordinate += vectors[edge][axis];
          this.ends.array[at++] = coordinate;
        }
      }
    }
    this.ends.needsUpdate = true;
    this.geometry.setDrawRange(0, at / 3);
  }

  dispose(): void {
    for (const part of [this.geometry, ...this.materials]) part.dispose();
  }
}

/** For the parts of lines that are in sight, and for those that particles hide. */
export function lineMaterials(color: string, opacity: number, hiddenOpacity: number): LineBasicMaterial[] {
  const shared = { color, transparent: true, depthWrite: false };
  return [
    new LineBasicMaterial({ ...shared, opacity }),
    new LineBasicMaterial({ ...shared, opacity: hiddenOpacity, depthFunc: GreaterDepth }),
  ];
}

export function cellOf({ low, high }: Bounds): Cell {
  return {
    origin: low,
    vectors: [
      [high[0] - low[0], 0, 0],
      [0, high[1] - low[1], 0],
      [0, 0, high[2] - low[2]],
    ],
  };
}
