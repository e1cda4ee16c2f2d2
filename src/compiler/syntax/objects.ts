/**
 * Objects of an interface. A call is direct where the object can have only one class, and else tests the tag for each
 * class in the mix. Either way the method is inlined, and reads its fields from the object heap.
 */

import { type Capture, captureOf } from '../../capture/captured.ts';
import { recordWords } from '../../data/image.ts';
import { layoutOf } from '../../data/layout.ts';
import { Mix } from '../../data/mix.ts';
import { type Implementation, noObject } from '../../data/objects.ts';
import { isClassSchema, type Method, type Schema, schemaName } from '../../data/schema.ts';
import { KernelError, locationOf, UNCAPTURED_ADVICE } from '../diagnostic.ts';
import type { Binding, Value } from '../ir.ts';
import { createAggregate, readCell } from './cells.ts';
import { type Context, Unreachable } from './context.ts';
import { lowerChoice } from './regions.ts';
import { unsetOf } from './unset.ts';
import {
  isArray,
  type KernelValue,
  kindOf,
  known,
  type ObjectValue,
  type Reference,
  scalar,
  settled,
  typeOf,
  UNDEFINED,
} from './values.ts';

/** The record of this schema that starts at word `base` of the object heap. */
export function recordAt(context: Context, schema: Schema, base: Value, mix = Mix.none, certain = false): Reference {
  const { precision } = context.target;
  recordWords(schema, precision);
  const [node, index] = [layoutOf(schema, precision).root, context.builder.constant('i32', 0)];
  return { kind: 'reference', binding: context.heap as Binding, node, index, createdAt: Infinity, base, mix, certain };
}

/** The fields of `this`. Through an interface, an object has none. */
export function fieldsOf(context: Context, { exact, at, mix, certain }: ObjectValue): Reference | undefined {
  return exact && recordAt(context, exact.fields, at, mix.part(exact), certain);
}

/** `object[key]`, where that is no field. `name` is the object's source text. */
export function methodOf(context: Context, object: ObjectValue, key: string, name: string): KernelValue {
  const { exact, above, schema } = object;
  if (!exact) {
    if (Object.hasOwn(schema.methods, key))
      return { kind: 'builtin', call: (args, self) => dispatch(context, requireSelf(context, self, key), key, args) };
    return context.refuse(
      `${name} has no '${key}' in a kernel: its interface has only ${Object.keys(schema.methods).join(', ')}`,
      'Fields are read through `this`, in the methods of their class. Add a method to the interface.',
    );
  }
  const found = holdersOf(above ?? exact.prototype)
    .map((holder) => Object.getOwnPropertyDescriptor(holder, key))
    .find(Boolean)?.value as unknown;
  if (typeof found !== 'function') {
    if (above) context.refuse(`the base class of ${exact.name} has no method '${key}'`, 'Check the name.');
    context.refuse(
      `cannot read ${name}.${key}: '${key}' is not among the fields of ${exact.name}, so it stays on the host`,
      `Devices get only what is listed in implement({ ${Object.keys(exact.fields.fields).join(', ')} }).`,
    );
  }
  if (!above) return known(found);
  return { kind: 'builtin', call: (args) => context.call(known(found), args, { ...object, above: undefined }) };
}

/** `super`, in a method of `self`. */
export function superOf(context: Context, self: KernelValue): ObjectValue {
  const { capture } = context.frame.environment;
  const defines = (holder: object): boolean =>
    Object.values(Object.getOwnPropertyDescriptors(holder)).some(
      ({ value }) => typeof value === 'function' && captureOf(value) === capture,
    );
  const home = self.kind === 'object' && self.exact ? holdersOf(self.exact.prototype).find(defines) : undefined;
  if (!home) {
    context.refuse(
      'kernels can use `super` only in a class that implements an interface',
      'Put what the two methods share in a function.',
    );
  }
  return { ...(self as ObjectValue), above: Object.getPrototypeOf(home) };
}

export function isInstance({ builder }: Context, { tag, mix, exact }: ObjectValue, type: unknown): KernelValue {
  const extend = ({ prototype }: Implementation): boolean =>
    typeof type === 'function' && Object.create(prototype) instanceof type;
  if (exact) return known(extend(exact));
  const tests = mix.classes.filter(extend).map((one) => builder.operation('equal', tag, one.tag));
  return tests.length === 0 ? known(false) : scalar(tests.reduce((a, b) => builder.operation('or', a, b)));
}

function holdersOf(prototype: object | null): object[] {
  return prototype ? [prototype, ...holdersOf(Object.getPrototypeOf(prototype))] : [];
}

function requireSelf(context: Context, self: KernelValue | undefined, key: string): ObjectValue {
  if (self?.kind === 'object') return self;
  return context.refuse(`${key} has been taken from its object, and has no \`this\``, `Call it as object.${key}(...).`);
}

function dispatch(context: Context, object: ObjectValue, key: string, args: readonly KernelValue[]): KernelValue {
  const { builder } = context;
  const { schema, tag, mix } = object;
  const signature = schema.methods[key];
  const advice = `It is declared as ${key}(${signature.args.map(nameOf).join(', ')}).`;
  if (args.length !== signature.args.length)
    context.refuse(`${key} takes ${signature.args.length} arguments, not ${args.length}`, advice);
  for (const [k, wanted] of signature.args.entries()) {
    if (!conforms(context, args[k], wanted))
      context.refuse(`argument ${k + 1} of ${key} must be ${nameOf(wanted)}, not ${kindOf(args[k])}`, advice);
  }
  const { classes } = mix;
  const callOn = (exact: Implementation, certain: boolean): KernelValue =>
    context.along(`class ${exact.tag}`, () =>
      callMethod(context, { ...object, exact, certain, mix: mix.part(exact).under(exact) }, key, args),
    );
  if (object.certain && classes.length === 1) return callOn(classes[0], true);
  const from = (k: number): KernelValue => {
    if (k === classes.length) {
      const site = { location: context.location, explain: () => noObject(key), advice: 'Fill the buffer first.' };
      builder.emit({ kind: 'fail', site });
      throw new Unreachable();
    }
    const matches = builder.operation('equal', tag, classes[k].tag);
    return lowerChoice(
      context,
      matches,
      () => callOn(classes[k], false),
      () => from(k + 1),
      true,
    );
  };
  return from(0);
}

function callMethod(context: Context, self: ObjectValue, key: string, args: readonly KernelValue[]): KernelValue {
  const { name, prototype } = self.exact as Implementation;
  const body = Reflect.get(prototype, key) as object;
  const capture: Capture | undefined = captureOf(body);
  if (!capture) {
    context.refuse(
      `cannot call ${name}.${key}: it is not a kernel function`,
      `Start its body with 'use kernel'. If it has that line, the build step did not see its file. ${UNCAPTURED_ADVICE}`,
    );
  }
  const result = context.call(known(body), args, self);
  const wanted = self.schema.methods[key].result;
  if (!wanted) return UNDEFINED;
  if (conforms(context, result, wanted) && !unsetOf(result)) return rounded(context, result);
  throw new KernelError(
    locationOf(capture),
    `${name}.${key} must give ${schemaName(wanted)}, and gives ${unsetOf(result) ? 'nothing on some path' : kindOf(result)}`,
    `Its signature is in ${self.schema.name}.`,
  );
}

/** A product fuses with no sum outside its method, so a direct call and a branch on the class give the same bits. */
function rounded(context: Context, value: KernelValue): KernelValue {
  if (value.kind !== 'aggregate') return settled(value);
  const parts = Array.from(value.cells, ([key, cell]) => [key, rounded(context, readCell(context, cell))] as const);
  return createAggregate(context, value.prototype, parts);
}

function nameOf(argument: Schema | Method): string {
  return argument.kind === 'method' ? 'a function' : schemaName(argument);
}

/** Whether a value is of the schema's kind. A number keeps its own type, as it does in any other call. */
function conforms(context: Context, value: KernelValue, schema: Schema | Method): boolean {
  if (schema.kind === 'method') return typeOf(value) === 'function';
  if (schema.kind === 'scalar') return typeOf(value) === (schema.scalar === 'bool' ? 'boolean' : 'number');
  if (schema.kind === 'interface') return value.kind === 'object' && value.schema === schema;
  if (value.kind === 'reference') return value.node.schema.kind === schema.kind || schema.kind === 'list';
  if (value.kind !== 'aggregate') {
    const isVector = schema.kind === 'struct' && isClassSchema(schema);
    return !isVector && kindOf(value) === (schema.kind === 'struct' ? 'an object' : 'an array');
  }
  const has = (key: string, part: Schema): boolean => {
    const cell = value.cells.get(key);
    return cell !== undefined && conforms(context, readCell(context, cell), part);
  };
  if (schema.kind !== 'struct') {
    const fitsLength = schema.kind === 'list' || value.cells.size === schema.length;
    return isArray(value) && fitsLength && [...value.cells.keys()].every((key) => has(key, schema.element));
  }
  if (isClassSchema(schema)) return value.prototype === schema.valueClass.prototype;
  return Object.entries(schema.fields).every(([key, field]) => has(key, field));
}
