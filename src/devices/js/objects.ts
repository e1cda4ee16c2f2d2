/** Makes what a device state holds look like an instance of its class, so that the class's own methods run on it. */

import { firstWordOf, recordWords } from '../../data/image.ts';
import { ARRAY_CLASS, type LinkNode, layoutOf, sizeOf, type TypedArray } from '../../data/layout.ts';
import { implementationWith, noObject } from '../../data/objects.ts';
import type { InterfaceSchema, Precision, Schema } from '../../data/schema.ts';
import { accessorOf, arrayView, type Follow } from './views.ts';

/** `heap` must not change while the result is in use. */
export function followerOf(heap: TypedArray, precision: Precision): Follow {
  const records = new Map<number, unknown>();
  const objects = new Map<number, object>();

  const recordAt = (schema: Schema, at: number): unknown => {
    if (records.has(at)) return records.get(at);
    const { root, columns } = layoutOf(schema, precision);
    const views = columns.map((column) => {
      const Words = ARRAY_CLASS[sizeOf(column.storage) < 4 ? 'i32' : column.storage];
      return [column, new Words(heap.buffer, 4 * (at + firstWordOf(column)), column.width)] as const;
    });
    records.set(at, accessorOf(root, new Map(views), undefined, follow).get(0));
    return records.get(at);
  };

  const follow = ({ schema }: LinkNode, head: number, at: number): object => {
    if (schema.kind === 'list') {
      const words = recordWords(schema.element, precision);
      return arrayView({ get: (k) => recordAt(schema.element, at + k * words), set() {} }, 0, head);
    }
    const implementation = implementationWith(head);
    if (!implementation) return absent(schema);
    if (!objects.has(at)) {
      const fields = { ...(recordAt(implementation.fields, at) as object) };
      objects.set(at, Object.create(implementation.prototype, Object.getOwnPropertyDescriptors(fields)));
    }
    return objects.get(at) as object;
  };
  return follow;
}

function absent({ methods }: InterfaceSchema): object {
  const failing = (name: string) => (): never => {
    throw new Error(noObject(name));
  };
  return Object.fromEntries(Object.keys(methods).map((name) => [name, failing(name)]));
}
