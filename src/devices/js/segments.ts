/** A store on the `js` device: for each segment, one typed array for each column. */

import { type Columns, createColumns } from '../../data/columns.ts';
import type { Layout, TypedArray } from '../../data/layout.ts';
import { type Allocation, grownLength } from '../engine.ts';

export class HostSegments implements Allocation {
  readonly lengths: number[];
  private readonly layout: Layout;
  private readonly segments: Columns[];

  constructor(layout: Layout, lengths: readonly number[]) {
    this.layout = layout;
    this.lengths = [...lengths];
    this.segments = lengths.map((length) => createColumns(layout.root, length));
  }

  read(segment: number): Columns {
    return this.segments[segment];
  }

  write(segment: number, offset: number, data: Columns): void {
    for (const [column, values] of data)
      (this.segments[segment].get(column) as TypedArray).set(values, offset * column.width);
  }

  /** Gives a segment what `reserve` has asked for. */
  grow(segment: number, wanted: number): void {
    const contents = this.segments[segment];
    const length = grownLength(this, segment, wanted);
    this.segments[segment] = createColumns(this.layout.root, length);
    this.lengths[segment] = length;
    this.write(segment, 0, contents);
  }

  free(): void {
    this.segments.length = 0;
  }
}
