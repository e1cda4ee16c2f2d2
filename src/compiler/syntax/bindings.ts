/** Names: declaring them, looking them up, assigning to them, and destructuring. */

import type { MemberExpression, Node, Pattern, Property } from 'estree';
import { createAggregate, createArray, createCell, fromHost, readCell, writeCell } from './cells.ts';
import type { Context } from './context.ts';
import { getMember, itemsOf, type Key, keysOf, referenceTo, setMember } from './members.ts';
import { toNumber } from './numbers.ts';
import { lowerChoice } from './regions.ts';
import { assumeSet, unsetOf, whenUnset } from './unset.ts';
import { type Cell, type Environment, type KernelValue, UNDEFINED, settled } from './values.ts';

/** Something to assign to, whose object and key have been worked out once. */
export interface Place {
  readonly member?: { readonly object: KernelValue; readonly key: Key; readonly name: string };
  read(): KernelValue;
  write(value: KernelValue): void;
}

export function declareLocal(context: Context, name: string, value: KernelValue): void {
  context.frame.environment.locals.set(name, createCell(context, name, value));
}

export function lookUp(context: Context, name: string): KernelValue {
  const cell = findLocal(context, name);
  if (cell) return readCell(context, cell);
  const { names, reassigned } = context.frame.environment.capture;
  if (name === 'this')
    return context.refuse('this function has no `this` in a kernel', 'Pass what it needs as an argument.');
  if (!Object.hasOwn(names, name))
    return context.refuse(`${name} is used before it is declared`, 'Declare it first, with const or let.');
  if (reassigned.includes(name)) refuseReassigned(context, name);
  const read = names[name];
  let value: unknown;
  try {
    value = read();
  } catch (error) {
    context.refuse((error as Error).message, 'Declare or import it before the kernel first runs.');
  }
  context.captured.set(read, { value, location: context.location });
  return fromHost(context, value);
}

export function placeOf(context: Context, node: Node): Place {
  if (node.type === 'MemberExpression') {
    const member = {
      object: objectOf(context, node.object),
      key: keyOf(context, node),
      name: context.text(node.object),
    };
    const { object, key, name } = member;
    return {
      member,
      read: () => context.at(node, () => getMember(context, object, key, name)),
      write: (value) => context.at(node, () => setMember(context, object, key, name, value)),
    };
  }
  const name = context.text(node);
  const cell = findLocal(context, name) ?? context.at(node, () => refuseReassigned(context, name));
  return { read: () => readCell(context, cell), write: (value) => writeCell(context, cell, settled(value)) };
}

/** A write that could race is reported as a write, though a read comes first. */
export function requireWritable(context: Context, { member }: Place): void {
  if (member?.object.kind === 'buffer') referenceTo(context, member.object, member.key, member.name, 'write');
}

function objectOf(context: Context, node: Node): KernelValue {
  if (node.type !== 'MemberExpression') return context.evaluate(node);
  const place = placeOf(context, node);
  context.at(node, () => requireWritable(context, place));
  return place.read();
}

/** The key of a member expression or of a property. */
export function keyOf(context: Context, node: MemberExpression | Property): Key {
  const key = node.type === 'Property' ? node.key : node.property;
  if (!node.computed && key.type === 'Identifier') return key.name;
  const value = context.evaluate(key);
  return value.kind === 'static' && typeof value.value === 'string' ? value.value : toNumber(context, value);
}

/** Binds a pattern: new locals for a declaration or a parameter, and else existing places. */
export function bindPattern(
  context: Context,
  pattern: Pattern,
  value: KernelValue,
  mode: 'declare' | 'parameter' | 'assign',
): void {
  const bind = (inner: Pattern, part: KernelValue): void => bindPattern(context, inner, part, mode);
  context.at(pattern, () => {
    switch (pattern.type) {
      case 'AssignmentPattern': {
        const given = (): KernelValue => (unsetOf(value)?.as === null ? value : assumeSet(value));
        return bind(
          pattern.left,
          lowerChoice(context, whenUnset(value, [undefined]), () => context.evaluate(pattern.right), given),
        );
      }
      case 'ArrayPattern': {
        const items = itemsOf(context, value, 'the value');
        for (const [k, element] of pattern.elements.entries()) {
          if (element?.type === 'RestElement') bind(element.argument, createArray(context, items.slice(k)));
          else if (element) bind(element, items[k] ?? UNDEFINED);
        }
        return;
      }
      case 'ObjectPattern': {
        const taken = new Set<Key>();
        for (const property of pattern.properties) {
          if (property.type === 'RestElement') {
            const rest = keysOf(context, value, 'the value').filter((key) => !taken.has(key));
            bind(
              property.argument,
              createAggregate(
                context,
                Object.prototype,
                rest.map((key) => [key, getMember(context, value, key, 'the value')]),
              ),
            );
            continue;
          }
          const key = keyOf(context, property as Property);
          taken.add(key);
          const optional = property.value.type === 'AssignmentPattern';
          bind(
            property.value,
            context.at(property, () => getMember(context, value, key, 'the value', optional)),
          );
        }
        return;
      }
      default:
        if (mode === 'assign' || pattern.type !== 'Identifier') return placeOf(context, pattern).write(value);
        return declareLocal(context, pattern.name, mode === 'declare' ? settled(value) : value);
    }
  });
}

function findLocal(context: Context, name: string): Cell | undefined {
  for (let scope: Environment | undefined = context.frame.environment; scope; scope = scope.parent) {
    const cell = scope.locals.get(name);
    if (cell) return cell;
  }
  return undefined;
}

function refuseReassigned(context: Context, name: string): never {
  return context.refuse(
    `cannot capture ${name}: it is reassigned, and a kernel is compiled with the values that it captures`,
    'Pass it as an argument, or make it a const. To get a result out of a kernel, write it to a buffer or a reduction.',
  );
}
