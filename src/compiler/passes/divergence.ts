/**
 * Finds how the lanes of one `lanes` loop can differ. A value is *uniform* if all lanes have the same, *linear* if
 * each has one more than the lane before, and else *varying*. A *region* is an arm of an `if`, a loop or a block,
 * and it is *divergent* if some lanes may be switched off in it while others run.
 */

import { isOperation } from '../identities.ts';
import type { Block, Instruction, Label, Value, Variable } from '../ir.ts';

export type Spread = 'uniform' | 'linear' | 'varying';

interface Region {
  readonly owner: Instruction;
  /** The regions that hold it, and then itself. */
  readonly path: Region[];
  divergent: boolean;
}

type Path = readonly Region[];

export class Divergence {
  /** The variables that need a value for each lane. */
  readonly varying: Set<Variable> = new Set();
  /** The assignments that must spare the lanes that are switched off. */
  readonly blends: Set<Instruction> = new Set();
  /** The loops and blocks that lanes leave at different times. */
  readonly leftApart: Set<Label> = new Set();
  /** The breaks that only switch lanes off, and the instructions that they break out of on the way. */
  readonly narrowing: Set<Instruction> = new Set();

  private readonly spreads = new Map<Value, Spread>();
  private readonly paths = new Map<Instruction, Path>();
  private readonly regions = new Map<Instruction, Region[]>();
  private readonly declaredAt = new Map<Variable, number>();
  /** The regions that hold every `get` of a variable. */
  private readonly readWithin = new Map<Variable, Path>();

  constructor(body: Block) {
    this.survey(body, []);
    let before: number;
    do {
      before = this.varying.size + this.narrowing.size;
      for (const [instruction, path] of this.paths) this.update(instruction, path);
    } while (this.varying.size + this.narrowing.size > before);
  }

  spreadOf(value: Value): Spread {
    return this.spreads.get(value) ?? 'uniform';
  }

  private survey(block: Block, path: Path): void {
    for (const instruction of block) {
      this.paths.set(instruction, path);
      if (instruction.kind === 'declare') this.declaredAt.set(instruction.variable, path.length);
      if (instruction.kind === 'get') {
        const shared = (this.readWithin.get(instruction.variable) ?? path).filter((region) => path.includes(region));
        this.readWithin.set(instruction.variable, shared);
      }
      const regions = instruction.bodies.map((body) => {
        const region: Region = { owner: instruction, path: [...path], divergent: false };
        region.path.push(region);
        this.survey(body, region.path);
        return region;
      });
      this.regions.set(instruction, regions);
    }
  }

  private update(instruction: Instruction, path: Path): void {
    const differs = instruction.args.some((arg) => this.spreadOf(arg) !== 'uniform');
    switch (instruction.kind) {
      case 'if':
        for (const region of this.regions.get(instruction) ?? []) region.divergent = differs;
        break;
      case 'break':
        this.updateBreak(instruction, instruction.label, path);
        break;
      case 'declare':
      case 'set':
        if (instruction.kind === 'set' && this.matters(instruction.variable, path).some(({ divergent }) => divergent))
          this.blends.add(instruction);
        if (differs || this.blends.has(instruction)) this.varying.add(instruction.variable);
        break;
      default:
        this.spreads.set(instruction, this.resultSpread(instruction, differs));
    }
  }

  private updateBreak(instruction: Instruction, label: Label, path: Path): void {
    const target = path.findIndex(({ owner }) => 'label' in owner && owner.label === label);
    const passed = path.slice(target + 1);
    if (!passed.some(({ divergent }) => divergent)) return;
    this.narrowing.add(instruction);
    for (const { owner } of passed) this.narrowing.add(owner);
    for (const region of path.slice(target)) {
      if (!('label' in region.owner)) continue;
      region.divergent = true;
      this.leftApart.add(region.owner.label);
    }
  }

  /**
   * The regions whose divergence affects an assignment. A lane that leaves the region that holds all reads never
   * reads the variable again, unless a loop brings it back. So a loop's counter stays uniform as lanes drop out.
   */
  private matters(variable: Variable, path: Path): Path {
    let depth = this.declaredAt.get(variable) ?? 0;
    const reads = this.readWithin.get(variable) ?? path;
    while (depth < path.length && path[depth] === reads[depth]) {
      if (path[depth++].owner.kind === 'loop') break;
    }
    return path.slice(depth);
  }

  private resultSpread(instruction: Instruction, differs: boolean): Spread {
    const [first, second] = instruction.args.map((arg) => this.spreadOf(arg));
    if (instruction.kind === 'lane') return 'linear';
    if (instruction.kind === 'atomic') return 'varying';
    if (instruction.kind === 'get') return this.varying.has(instruction.variable) ? 'varying' : 'uniform';
    if (!differs || isOperation(instruction, 'vote')) return 'uniform';
    if (instruction.kind === 'check') return second === 'uniform' && first === 'linear' ? 'linear' : 'varying';
    if (instruction.kind !== 'operation' || (instruction.type !== 'i32' && instruction.type !== 'u32'))
      return 'varying';
    const { name } = instruction;
    const shifted = first === 'linear' && second === 'uniform' && (name === 'add' || name === 'subtract');
    const kept = first === 'linear' && name === 'convert';
    return shifted || kept || (name === 'add' && first === 'uniform' && second === 'linear') ? 'linear' : 'varying';
  }
}
