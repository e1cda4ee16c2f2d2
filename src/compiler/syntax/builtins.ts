/** Finds the compiled form of a host function that is not a kernel function. */

import { storageOf } from '../../data/layout.ts';
import { type ClassSchema, isSchema, real, type ScalarSchema } from '../../data/schema.ts';
import { isFloat } from '../ir.ts';
import { ARRAY_FUNCTIONS, type Builtin } from './arrays.ts';
import { createAggregate } from './cells.ts';
import { COLLECTION_FUNCTIONS } from './collection-functions.ts';
import type { Context } from './context.ts';
import { LANE_FUNCTIONS } from './lanes.ts';
import { ROW_FUNCTIONS } from './rows.ts';
import { NUMBER_FUNCTIONS } from './math.ts';
import { getMember } from './members.ts';
import { isWhole, numberTypeOf, toBoolean, toNumber, valueAs } from './numbers.ts';
import { storedAs } from './references.ts';
import { type KernelValue, known, scalar, UNDEFINED } from './values.ts';

const defined = new WeakMap<object, Builtin>();

/** Gives a host function a compiled form, which then comes in only with the module that has the function. */
export function defineBuiltin<F extends object>(fn: F, compiled: Builtin): F {
  defined.set(fn, compiled);
  return fn;
}

export function builtinFor(fn: object): Builtin | undefined {
  if (defined.has(fn)) return defined.get(fn);
  if (isSchema(fn)) {
    return fn.kind === 'scalar'
      ? (context, [value]) => convert(context, fn, value)
      : (context, args) => construct(context, fn as ClassSchema, args);
  }
  if (fn === Boolean) return (context, [value]) => scalar(toBoolean(context, value));
  if (fn === Math.random) {
    return (context) =>
      context.refuse('Math.random would give other numbers on each run', "Use random(seed, i, draw) from 'tilework'.");
  }
  const ofNumbers = NUMBER_FUNCTIONS.get(fn);
  if (!ofNumbers)
    return ARRAY_FUNCTIONS.get(fn) ?? LANE_FUNCTIONS.get(fn) ?? ROW_FUNCTIONS.get(fn) ?? COLLECTION_FUNCTIONS.get(fn);
  const host = fn as (...args: number[]) => unknown;
  const takesAny = fn === Math.min || fn === Math.max || fn === Math.hypot;
  return (context, args) => {
    const numbers = Array.from(takesAny ? args : { length: host.length }, (_, k) =>
      toNumber(context, args[k] ?? UNDEFINED),
    );
    const constants = numbers.flatMap((number) => (number.kind === 'static' ? [number.value] : []));
    return constants.length === numbers.length && fn !== Math.fround
      ? known(host(...constants))
      : ofNumbers(context, ...numbers);
  };
}

function convert(context: Context, schema: ScalarSchema, value: KernelValue = UNDEFINED): KernelValue {
  const storage = storageOf(schema, context.target.precision);
  const stored = storedAs(context, value, storage);
  const narrow = storage === 'u8' || storage === 'u16';
  return scalar(narrow ? context.builder.operation('and', stored, schema(-1) as number) : stored);
}

/** `vec3(x, y, z)` keeps the floats that it is given as they are, while `vec3.of(f64)(x, y, z)` converts them. */
function construct(context: Context, schema: ClassSchema, args: readonly KernelValue[]): KernelValue {
  const fields = Object.entries(schema.fields);
  if (args.length !== fields.length) {
    context.refuse(
      `this takes ${fields.length} values, not ${args.length}`,
      `Give ${fields.map(([name]) => name).join(', ')}.`,
    );
  }
  const parts = fields.map(([name, field], k): [string, KernelValue] => {
    if (field.kind !== 'scalar') {
      const row = Object.keys((field as ClassSchema).fields).map((key) =>
        getMember(context, args[k], key, `row ${k + 1}`),
      );
      return [name, construct(context, field as ClassSchema, row)];
    }
    if (field !== real) return [name, convert(context, field, args[k])];
    const number = toNumber(context, args[k]);
    // Components are floats, so that products of them never wrap. A whole f64 already cannot.
    const isInteger = number.kind === 'scalar' && isWhole(numberTypeOf(number)) && !isFloat(number.value.type);
    return [name, isInteger ? scalar(valueAs(context, number, context.real)) : number];
  });
  return createAggregate(context, schema.valueClass.prototype, parts);
}
