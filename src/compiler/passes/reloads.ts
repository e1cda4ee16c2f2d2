/**
 * Reuses what was just loaded from or stored to an entry. A kernel cannot be given one buffer twice if it writes it,
 * so a store can change only its own column.
 *
 *     x = load a, i                     x = load a, i
 *     store b, i, x              =>     store b, i, x
 *     y = load a, i                     y = x
 */

import { type Storage, sizeOf } from '../../data/layout.ts';
import { type Block, type Instruction, type Value, walk } from '../ir.ts';
import { Rewriter } from './rewriter.ts';

export function removeReloads(body: Block): Block {
  return new Reloads().run(body);
}

class Reloads extends Rewriter {
  /** The entry that each column was last touched at. */
  private known = new Map<Value, { readonly index: Value; readonly value: Value; readonly storage: Storage }>();

  protected rewrite(instruction: Instruction): Value | void {
    const [column, index, stored] = instruction.args;
    if (instruction.kind === 'load' && instruction.stability === 'changing') {
      const last = this.known.get(column);
      const { storage, lanes } = instruction;
      const same = last?.index === index && last.storage === storage && last.value.lanes === lanes;
      const value = same ? last.value : this.copy(instruction);
      this.known.set(column, { index, value, storage });
      return value;
    }
    if (instruction.kind === 'store') {
      // A narrow entry does not give back what was stored in it.
      if (sizeOf(instruction.storage) >= 4 && stored.type === instruction.storage)
        this.known.set(column, { index, value: this.of(stored), storage: instruction.storage });
      else this.known.delete(column);
    }
    if (instruction.kind === 'atomic' || instruction.kind === 'storeQuads') this.known.delete(column);
    // What is known holds on entry to a branch, but a loop's body also follows itself.
    if (instruction.kind === 'loop') this.forget(instruction);
    const before = this.known;
    const result = this.copy(instruction, (body) => {
      this.known = new Map(before);
      this.block(body);
    });
    this.known = before;
    this.forget(instruction);
    return result;
  }

  private forget({ bodies }: Instruction): void {
    walk(
      bodies.flat(),
      ({ kind, args }) => ['store', 'atomic', 'storeQuads'].includes(kind) && this.known.delete(args[0]),
    );
  }
}
