/**
 * The locals of a wasm function. One is used again once its value is dead: engines allow only 50,000, and take time
 * for each one at every join of control flow.
 */

import { sizeOf } from '../../data/layout.ts';
import { isOperation } from '../identities.ts';
import { type Block, type Instruction, type Type, type Value, walk } from '../ir.ts';
import { addressOf } from './address.ts';
import { partCount, scalarTypeOf, times } from './wasm-vectors.ts';

/** A value or a variable. */
export interface Typed {
  readonly id: number;
  readonly type: Type;
  readonly lanes: number;
}

const PARAMETER_COUNT = 3;

export class Locals {
  readonly types: string[] = [];
  private readonly held = new Map<number, number[]>();
  private readonly spare: Record<string, number[]> = { i32: [], f32: [], f64: [], v128: [] };

  /** The local of each part. */
  of(value: Typed): number[] {
    const type = value.lanes === 1 ? scalarTypeOf(value.type) : 'v128';
    const take = (): number => this.spare[type].pop() ?? PARAMETER_COUNT + this.types.push(type) - 1;
    const locals = this.held.get(value.id) ?? times(partCount(value), take);
    this.held.set(value.id, locals);
    return locals;
  }

  release(id: number): void {
    for (const local of this.held.get(id) ?? []) this.spare[this.types[local - PARAMETER_COUNT]].push(local);
    this.held.delete(id);
  }
}

/** For each instruction, the ids of the block's own values and variables that nothing after it uses. */
export function lastUsesIn(block: Block): number[][] {
  const lastUse = new Map<number, number>();
  for (const [k, instruction] of block.entries()) {
    lastUse.set(instruction.kind === 'declare' ? instruction.variable.id : instruction.id, k);
    const note = ({ id }: Typed): unknown => lastUse.has(id) && lastUse.set(id, k);
    walk([instruction], (user) => {
      if ('variable' in user) note(user.variable);
      user.args.forEach(note);
      const inner = innerOperandOf(user);
      if (inner) note(inner);
    });
  }
  const dying = block.map((): number[] => []);
  for (const [id, k] of lastUse) dying[k].push(id);
  return dying;
}

/** What the emitter reads from inside an operand: the index of an address, or the one scalar in a shift's count. */
export function innerOperandOf(user: Instruction): Value | undefined {
  if (user.kind === 'atomic') return addressOf(user.args, sizeOf(user.type)).index;
  if ('storage' in user) return addressOf(user.args, sizeOf(user.storage)).index;
  const count = isOperation(user, 'shiftLeft') || isOperation(user, 'shiftRight') ? user.args[1] : undefined;
  return count?.kind === 'vector' && count.args.length === 1 ? count.args[0] : undefined;
}
