/**
 * An *image* is a target's state as 32-bit words: a *record* of its fields, and after that the records of the objects
 * and the lists that it holds. A *link* in a record is two words: a class's tag or a list's length, and where that starts.
 */

import { fits, misfit } from './columns.ts';
import { type Column, type LayoutNode, type LinkNode, layoutOf } from './layout.ts';
import { Mix } from './mix.ts';
import { type Implementation, implementationOf, requireImplementation, type Target } from './objects.ts';
import { describe, type Precision, type Schema } from './schema.ts';

export interface Image {
  readonly words: Int32Array;
  /** The words that say where something starts, which move when the image is placed. */
  readonly pointers: readonly number[];
  readonly mix: Mix;
  /** The name of a field that is stored as f64, if there is one. */
  readonly wide: string | undefined;
}

/** A kernel holds code for every level, so nesting must end somewhere. */
export const DEEPEST_NESTING = 16;

/** An image's words are counted by an i32, and so are those of all the images on a device. */
const MOST_WORDS = 2 ** 28;

const records = new WeakMap<LayoutNode, number>();
const firstWords = new WeakMap<Column, number>();

/** The size of a record, which is even so that the next one's f64s are aligned. */
export function recordWords(schema: Schema, precision: Precision): number {
  const { root, columns } = layoutOf(schema, precision);
  let words = records.get(root);
  if (words !== undefined) return words;
  words = 0;
  for (const column of columns.toSorted((a, b) => a.offset - b.offset)) {
    firstWords.set(column, words);
    words += column.width * (column.storage === 'f64' ? 2 : 1);
  }
  words = Math.max(2, words + (words % 2));
  records.set(root, words);
  return words;
}

/** Where a column starts in a record, once `recordWords` has measured that. */
export function firstWordOf(column: Column): number {
  return firstWords.get(column) as number;
}

/** Checks and copies what the target's fields hold now. */
export function imageOf(target: Target, precision: Precision): Image {
  const encoder = new Encoder(precision);
  const mix = encoder.encode(target);
  return { words: scratch.i32.slice(0, encoder.end), pointers: encoder.pointers, mix, wide: encoder.wide };
}

/** Whether the target's fields still hold what the image does. */
export function isImageOf({ words, mix }: Image, target: Target, precision: Precision): boolean {
  const encoder = new Encoder(precision);
  if (encoder.encode(target) !== mix || encoder.end !== words.length) return false;
  const { i32 } = scratch;
  for (let k = 0; k < words.length; k++) if (words[k] !== i32[k]) return false;
  return true;
}

/** A text that changes whenever a field does, in the target or in any object that it holds. */
export function fingerprintOf(target: Target): string {
  return `${implementationOf(target)?.tag} ${imageOf(target, 'f64').words.join()}`;
}

function createScratch(words: number): { i32: Int32Array; f32: Float32Array; f64: Float64Array } {
  const memory = new ArrayBuffer(4 * words);
  return { i32: new Int32Array(memory), f32: new Float32Array(memory), f64: new Float64Array(memory) };
}

/** Every run encodes each of its objects, so the memory for that is kept. */
let scratch = createScratch(1024);

interface Placed {
  readonly at: number;
  readonly mix: Mix;
  /** How many levels of objects it has, itself included. */
  readonly height: number;
}

/** Writes one image at the start of the scratch memory. */
class Encoder {
  end = 0;
  wide: string | undefined;
  readonly pointers: number[] = [];
  private readonly precision: Precision;
  /** The names and indices that lead to what is being written. */
  private readonly path: (string | number)[] = [];
  /** The objects that hold what is being written. */
  private readonly open: unknown[] = [];
  /** An object that is held twice is written once. */
  private placed: Map<unknown, Placed> | undefined;
  private deepest = 0;

  constructor(precision: Precision) {
    this.precision = precision;
  }

  encode(target: Target): Mix {
    const implementation = implementationOf(target) as Implementation;
    this.path.push(implementation.name);
    return this.object(implementation, target).mix;
  }

  private get name(): string {
    return this.path.map((step, k) => (typeof step === 'number' ? `[${step}]` : k > 0 ? `.${step}` : step)).join('');
  }

  private object(implementation: Implementation, target: unknown): Placed {
    const { open, precision } = this;
    if (open.includes(target))
      throw new TypeError(`${this.name} is the ${implementation.name} that holds it: an object cannot contain itself`);
    let placed = this.placed?.get(target);
    const depth = open.length + (placed?.height ?? 1);
    if (depth > DEEPEST_NESTING)
      throw new RangeError(`objects nest at most ${DEEPEST_NESTING} deep, and ${this.name} goes deeper`);
    const deepest = Math.max(this.deepest, depth);
    if (!placed) {
      for (const method in implementation.interface.methods) {
        if (!Object.hasOwn(target as object, method)) continue;
        throw new TypeError(`${this.name} has its own '${method}', but a device runs only the methods of its class`);
      }
      const at = this.allocate(recordWords(implementation.fields, precision));
      this.deepest = depth;
      open.push(target);
      const mix = this.write(layoutOf(implementation.fields, precision).root, at, 0, target).under(implementation);
      open.pop();
      placed = { at, mix, height: this.deepest - open.length };
      if (open.length > 0) (this.placed ??= new Map()).set(target, placed);
    }
    this.deepest = Math.max(this.deepest, deepest);
    return placed;
  }

  /** Writes entry `index` of the columns under `node`, in the record at `base`. */
  private write(node: LayoutNode, base: number, index: number, value: unknown): Mix {
    if (node.kind === 'link') return this.link(node, base, index, value);
    let mix = Mix.none;
    if (node.kind === 'scalar') this.scalar(node.column, base, index, value);
    else if (node.kind === 'array') {
      const { length } = node.schema;
      if ((value as unknown[] | undefined)?.length !== length) this.refuse(`an array of ${length}`, value);
      for (let k = 0; k < length; k++) mix = mix.join(this.part(node.element, base, index * length + k, value, k));
    } else {
      if (typeof value !== 'object' || value === null || Array.isArray(value))
        this.refuse(`an object with ${[...node.fields.keys()].join(', ')}`, value);
      for (const [key, field] of node.fields) mix = mix.join(this.part(field, base, index, value, key).under(key));
    }
    return mix;
  }

  private part(node: LayoutNode, base: number, index: number, whole: unknown, key: string | number): Mix {
    const value = (whole as Record<string, unknown>)[key];
    this.path.push(key);
    if (value === undefined && whole === this.open[this.open.length - 1]) {
      throw new TypeError(
        `${this.name} is undefined. Give it a value; and if its class declares '${key}' again, put \`declare\` before that, or the field is cleared`,
      );
    }
    const mix = this.write(node, base, index, value);
    this.path.pop();
    return mix;
  }

  private scalar(column: Column, base: number, index: number, value: unknown): void {
    const { storage } = column;
    if (!fits(storage, value)) throw misfit(storage, value, this.name);
    const first = base + firstWordOf(column);
    if (storage === 'f64') {
      this.wide ??= this.name;
      scratch.f64[first / 2 + index] = value as number;
    } else (storage === 'f32' ? scratch.f32 : scratch.i32)[first + index] = Number(value);
  }

  private link({ schema, head, at }: LinkNode, base: number, index: number, value: unknown): Mix {
    const point = (first: number, second: number): void => {
      scratch.i32[base + firstWordOf(head) + index] = first;
      scratch.i32[base + firstWordOf(at) + index] = second;
      this.pointers.push(base + firstWordOf(at) + index);
    };
    if (schema.kind === 'interface') {
      const implementation = requireImplementation(schema, value, () => this.name);
      const placed = this.object(implementation, value);
      point(implementation.tag, placed.at);
      return placed.mix;
    }
    if (!Array.isArray(value) && !(ArrayBuffer.isView(value) && 'length' in value)) this.refuse('an array', value);
    const { length } = value as unknown[];
    const { root } = layoutOf(schema.element, this.precision);
    const words = recordWords(schema.element, this.precision);
    const first = this.allocate(length * words);
    if (length > 0) point(length, first);
    let mix = Mix.none;
    for (let k = 0; k < length; k++) mix = mix.join(this.part(root, first + k * words, 0, value, k));
    return mix;
  }

  private allocate(words: number): number {
    const at = this.end;
    this.end += words;
    if (this.end > MOST_WORDS)
      throw new RangeError(`an object holds at most 1 GiB, and ${this.name} takes it past that: use a buffer`);
    if (this.end > scratch.i32.length) {
      const { i32 } = scratch;
      scratch = createScratch(Math.min(MOST_WORDS, 2 * this.end));
      scratch.i32.set(i32);
    }
    scratch.i32.fill(0, at, this.end);
    return at;
  }

  private refuse(wanted: string, value: unknown): never {
    throw new TypeError(`${this.name} must be ${wanted}, not ${describe(value)}`);
  }
}
