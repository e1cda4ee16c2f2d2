/**
 * The vectoriser's code for rows. It moves them in *quads*: the 16 bytes that every CPU can load or store at once.
 * Quads from several rows fill a vector, and rounds of zips transpose those vectors into one for each entry.
 *
 *     x = rowLoad a, i, entry 0             p = loadQuads a, i[0]
 *     y = rowLoad a, i, entry 1      =>     q = loadQuads a, i[1]          (2 lanes of f64)
 *                                           x = zip low p, q;  y = zip high p, q
 */

import { sizeOf } from '../../data/layout.ts';
import { type Instruction, type Label, QUAD_BYTES, type Value } from '../ir.ts';
import { laneOf } from './lane-memory.ts';
import type { Vectoriser } from './vectorise.ts';

type RowAccess = Instruction & { kind: 'rowLoad' | 'rowStore' };

export class Rows {
  private readonly code: Vectoriser;
  /** The entries of each quad that has been fetched. */
  private readonly fetched = new Map<Label, Value[]>();

  constructor(code: Vectoriser) {
    this.code = code;
  }

  load(load: RowAccess & { kind: 'rowLoad' }): Value {
    const { code } = this;
    const { builder, lanes, mask } = code;
    const { storage, type, entry, width, quad } = load;
    const [column, index] = load.args;
    if (code.spreadOf(load) === 'uniform') {
      const args = this.place(load, code.of(index), entry);
      return builder.emit({ kind: 'load', storage, stability: 'changing' }, { type, args });
    }
    const size = QUAD_BYTES / sizeOf(storage);
    if (!this.fetched.has(quad)) {
      // A lane that is switched off loads row 0, which is always there.
      const safe = mask && builder.operation('keep', mask, code.wide(index));
      const indexOf = (lane: number): Value =>
        safe ? builder.emit({ kind: 'extract', lane }, { type: safe.type, args: [safe] }) : laneOf(code, index, lane);
      const detail = { kind: 'loadQuads', storage, width, entry: entry - (entry % size) } as const;
      const vectors = this.deal(size, indexOf).map((indices) =>
        builder.emit(detail, { type, lanes, args: [code.of(column), ...indices] }),
      );
      this.fetched.set(quad, this.transpose(vectors));
    }
    return (this.fetched.get(quad) as Value[])[entry % size];
  }

  store(store: RowAccess & { kind: 'rowStore' }): void {
    const { code } = this;
    const { builder, lanes, mask } = code;
    const { storage, entry, width, adds } = store;
    const [column, index, ...values] = store.args;
    if (lanes > 1 && !mask) {
      const vectors = this.transpose(values.map((value) => code.wide(value)));
      for (const [k, indices] of this.deal(values.length, (lane) => laneOf(code, index, lane)).entries()) {
        const args = [code.of(column), ...indices, vectors[k]];
        builder.emit({ kind: 'storeQuads', storage, width, entry, adds }, { lanes, args });
      }
      return;
    }
    for (let lane = 0; lane < lanes; lane++) {
      const one = (): void => {
        for (const [k, value] of values.entries()) {
          const [args, given] = [this.place(store, laneOf(code, index, lane), entry + k), laneOf(code, value, lane)];
          const before = builder.emit({ kind: 'load', storage, stability: 'changing' }, { type: value.type, args });
          const after = adds ? builder.operation('add', before, given) : given;
          builder.emit({ kind: 'store', storage, exclusive: true }, { args: [...args, after] });
        }
      };
      if (mask) builder.if(builder.emit({ kind: 'extract', lane }, { args: [mask] }), one);
      else one();
    }
  }

  /** The operands of a plain access to one entry. */
  private place({ args: [column], width }: RowAccess, index: Value, entry: number): Value[] {
    const { builder } = this.code;
    return [this.code.of(column), builder.operation('add', builder.operation('multiply', index, width), entry)];
  }

  /** Deals the lanes' indices to `count` vectors in turn. */
  private deal(count: number, indexOf: (lane: number) => Value): Value[][] {
    return Array.from({ length: count }, (_, first) =>
      Array.from({ length: this.code.lanes / count }, (_, k) => indexOf(first + k * count)),
    );
  }

  private transpose(given: readonly Value[]): Value[] {
    const [{ type, lanes }, half] = [given[0], given.length / 2];
    const round = (vectors: readonly Value[]): Value[] =>
      vectors.map((_, k) => {
        const args = [vectors[k >> 1], vectors[(k >> 1) + half]];
        return this.code.builder.emit({ kind: 'zip', high: k % 2 === 1 }, { type, lanes, args });
      });
    return half === 1 ? round(given) : round(round(given));
  }
}
