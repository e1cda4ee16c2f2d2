/** Finds the methods of collections, and their names for messages. */

import { isTiled } from '../../data/access.ts';
import { type CollectionSchema, nameParts } from '../../data/collection.ts';
import type { StructNode } from '../../data/layout.ts';
import type { Value } from '../ir.ts';
import type { Context } from './context.ts';
import { isAtomic } from './references.ts';
import { type KernelValue, known, type Reference } from './values.ts';

export function memberOf(context: Context, self: Reference, key: string, name: string): KernelValue {
  const schema = self.node.schema as CollectionSchema;
  const { getters, methods, sharedMethods } = schema.behaviour;
  const members = isAtomic(self) ? sharedMethods : { ...getters, ...methods };
  if (Object.hasOwn(members, key)) {
    const call = (args: readonly KernelValue[]): KernelValue => context.call(known(members[key]), [self, ...args]);
    return Object.hasOwn(getters, key) ? call([]) : { kind: 'builtin', call };
  }
  const has = Object.keys(members).join(', ');
  if (!Object.hasOwn(getters, key) && !Object.hasOwn(methods, key))
    return context.refuse(`${name} is ${schema.name}, and has no '${key}' in a kernel`, `It has: ${has}.`);
  return context.refuse(
    `cannot use ${name}.${key}: workers share ${name} here, so the result would depend on their timing`,
    `Workers can use: ${has}. Do the rest in a later launch.`,
  );
}

/** What `${collection}` gives in a message. */
export function nameOf({ builder }: Context, { binding, node, index, tile }: Reference): (string | Value)[] {
  const { mode, name } = binding;
  const { width, path } = node as StructNode;
  const own =
    isTiled(binding) && mode !== 'incoming' ? builder.emit({ kind: 'launch', name: 'tile' }, { type: 'i32' }) : tile;
  return nameParts(name, mode === 'value' ? undefined : builder.operation('quotient', index, width), path, own);
}
