/**
 * A *collection* is a struct with methods, which are kernel functions whose first argument is the struct. It is *shared*
 * where many workers have it at once, as in an `atomic` buffer, and has other methods there. After such a launch it is
 * *settled*: put in a state that does not depend on which worker came first.
 */

import type { Schema, StructSchema } from './schema.ts';

export type Members = { readonly [name: string]: (self: never, ...args: never[]) => unknown };

/** What its methods are: for its one owner, for those who only read it, and for workers that share it. */
export interface Faces {
  readonly own: object;
  readonly reading: object;
  readonly sharing: object;
  /** What the host can fill it from. */
  readonly contents: unknown;
}

export interface CollectionSchema<F extends Faces = Faces> extends StructSchema {
  /** As a user would write it. */
  readonly name: string;
  readonly capacity: number;
  /** One on the host, with the same methods. */
  create(contents?: Iterable<F['contents']>): F['own'];
  /** Only for its type. */
  readonly faces?: F;
  /** @internal */
  readonly behaviour: Behaviour;
}

export interface Behaviour {
  readonly getters: Members;
  readonly methods: Members;
  readonly sharedMethods: Members;
  /** The field that sharing workers update by atomics. In the others, the methods keep workers apart. */
  readonly guarded?: string;
  /** That of the host's copies. */
  readonly prototype: object;
  /** Gives the program that settles every collection in one argument of a kernel. */
  readonly settle: (kernel: never, name: string, argument: never) => unknown;
}

export function isCollection(schema: Schema): schema is CollectionSchema {
  return 'behaviour' in schema;
}

/** How a message names a collection: `cells[7].members on tile 2`. */
export function nameParts<T>(name: string, element: T | undefined, path: readonly string[], tile?: T): (string | T)[] {
  const index = element === undefined ? [] : ['[', element, ']'];
  return [name, ...index, ...path.map((field) => `.${field}`), ...(tile === undefined ? [] : [' on tile ', tile])];
}
