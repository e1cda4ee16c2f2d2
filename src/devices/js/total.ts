/** A *total* gathers one launch's reduction, in doubles. */

import { identityOf, JOINER_OF, typeOfStorage } from '../../compiler/ir.ts';
import type { Reduction, ReductionMode } from '../../data/access.ts';
import { type Columns, createColumns } from '../../data/columns.ts';
import type { Layout, TypedArray } from '../../data/layout.ts';
import { JOIN } from '../join.ts';
import { accessorOf } from './views.ts';

export class Total {
  /** One for each column. It is replaced and never changed, so that an earlier one can be put back. */
  partials: readonly number[];
  /** What the kernel is given. */
  readonly reduction: Reduction<unknown>;
  private readonly layout: Layout;
  private readonly target: Columns;

  constructor(mode: ReductionMode, layout: Layout, target: Columns) {
    this.layout = layout;
    this.target = target;
    const joiner = JOINER_OF[mode];
    const join = JOIN[joiner];
    this.partials = layout.columns.map(({ storage }) => identityOf(joiner, typeOfStorage(storage)));
    // Each value passes through an element of the buffer's type, which rounds or wraps it as other devices do.
    const element = createColumns(layout.root, 1);
    const entries = [...element.values()];
    const accessor = accessorOf(layout.root, element);
    const wraps = layout.columns.map(({ storage }) => mode === 'sum' && (storage === 'i32' || storage === 'u32'));
    this.reduction = {
      add: (value) => {
        accessor.set(0, value);
        this.partials = this.partials.map((partial, k) => join(wraps[k] ? partial | 0 : partial, entries[k][0]));
      },
    };
  }

  finish(): void {
    for (const [k, column] of this.layout.columns.entries())
      (this.target.get(column) as TypedArray)[0] = this.partials[k];
  }
}
