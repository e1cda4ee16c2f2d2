/** Runs random operations on a collection in each tile, on the host's copy, and on a plain JavaScript model. */
import fc from 'fast-check';
import { type Device, i32, struct, type Value } from 'tilework';
import { local, vertex } from 'tilework/tiles';
import type { CollectionSchema } from 'tilework/collections';
import { expect } from 'vitest';

const Operation = struct({ code: i32, a: i32, b: i32, result: i32 });
export type Operation = Readonly<Record<'code' | 'a' | 'b', number>>;

export interface Model {
  apply(operation: Operation): number;
  /** As iterating the collection gives them. */
  contents(): unknown[];
}

interface Trial<S extends CollectionSchema> {
  readonly schema: S;
  /** A kernel function. */
  readonly apply: (collection: Value<S>, operation: Operation) => number;
  readonly model: () => Model;
  /** A code that is listed twice is drawn twice as often. */
  readonly codes: readonly number[];
  readonly operands: fc.Arbitrary<number>;
  readonly unordered?: boolean;
}

export const sorted = (items: Iterable<unknown>) => Array.from(items, (item) => JSON.stringify(item)).sort();

export async function compareWithModel<S extends CollectionSchema>(device: Device, trial: Trial<S>): Promise<void> {
  const { schema, apply, model, codes, operands, unordered } = trial;
  const Holder = struct({ before: i32, collection: schema as CollectionSchema, after: i32 });
  const play = vertex({ holders: local(Holder), operations: local(Operation) }, (_, { holders, operations }) => {
    'use kernel';
    for (const operation of operations) operation.result = apply(holders[0].collection as Value<S>, operation);
  });
  const script = fc.array(fc.record({ code: fc.constantFrom(...codes), a: operands, b: operands }), {
    maxLength: 120,
    size: 'max',
  });
  const listed = (items: unknown) => (unordered ? sorted(items as unknown[]) : [...(items as unknown[])]);
  const property = fc.asyncProperty(fc.array(script, { minLength: 3, maxLength: 3 }), async (scripts) => {
    const holders = device.tileBuffer(Holder, [1, 1, 1]);
    const operations = device.tileBuffer(
      Operation,
      scripts.map(({ length }) => length),
    );
    for (const [tile, steps] of scripts.entries())
      await operations.tile(tile).write(steps.map((step) => ({ ...step, result: 0 })));
    await device.run(play.over(3, { holders, operations }));
    for (const [tile, steps] of scripts.entries()) {
      const [plain, onHost] = [model(), schema.create() as Value<S>];
      const expected = steps.map((step) => plain.apply(step));
      expect([...(await operations.tile(tile).field('result').read())]).toEqual(expected);
      expect(steps.map((step) => apply(onHost, step))).toEqual(expected);
      const [{ before, collection, after }] = await holders.tile(tile).read();
      expect([before, listed(collection), listed(onHost), after]).toEqual([
        0,
        listed(plain.contents()),
        listed(plain.contents()),
        0,
      ]);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 12 });
}
