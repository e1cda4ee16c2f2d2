/** Rewrites of one instruction into something cheaper that gives the same bits for every input. */

import type { Builder } from './builder.ts';
import { type Instruction, isFloat, type Value } from './ir.ts';
import { OPERATIONS, type OperationName } from './operations.ts';

/** The simpler value, or undefined if the instruction is to stay as it is. */
export function applyIdentity(builder: Builder, instruction: Instruction): Value | undefined {
  const { type, lanes, args } = instruction;
  const [a, b] = args;
  switch (instruction.kind) {
    case 'operation': {
      const { fold, commutes } = OPERATIONS[instruction.name];
      const values = args.map(constantOf);
      if (fold && !values.includes(undefined)) {
        return builder.constant(type, fold(values as number[], args[args.length - 1].type, type), lanes);
      }
      if (commutes && a.kind === 'constant') return builder.operation(instruction.name, b, a);
      return RULES[instruction.name]?.(builder, args, instruction);
    }
    case 'vector':
      return args.length === 1 && a.kind === 'constant' ? builder.constant(type, a.value, lanes) : undefined;
    case 'extract':
      if (a.kind === 'constant') return builder.constant(type, a.value);
      return a.kind === 'vector' ? a.args[instruction.lane % a.args.length] : undefined;
    case 'any':
      return a.kind === 'constant' ? builder.constant('bool', a.value) : undefined;
    case 'check':
      return a.kind === 'constant' && b.kind === 'constant' && a.value >= 0 && a.value < b.value ? a : undefined;
    default:
      return undefined;
  }
}

export function constantOf(value: Value): number | undefined {
  return value.kind === 'constant' ? value.value : undefined;
}

export function isOperation(value: Value, name: OperationName): boolean {
  return value.kind === 'operation' && value.name === name;
}

function is(value: Value, constant: number): boolean {
  return Object.is(constantOf(value), constant);
}

type Rule = (builder: Builder, args: readonly Value[], instruction: Instruction) => Value | undefined;

/** The f32 that an f64 was widened from, if it was. */
function narrowed(builder: Builder, value: Value): Value | undefined {
  if (value.type !== 'f64') return undefined;
  if (isOperation(value, 'convert') && value.args[0].type === 'f32') return value.args[0];
  const exact = value.kind === 'constant' && Math.fround(value.value) === value.value;
  return exact ? builder.convert(value, 'f32') : undefined;
}

const narrowComparison =
  (name: OperationName): Rule =>
  (builder, [a, b]) => {
    const [narrowA, narrowB] = [narrowed(builder, a), narrowed(builder, b)];
    return narrowA && narrowB && builder.operation(name, narrowA, narrowB);
  };

/** Against a constant that is neither NaN nor zero, the order of the operands alone gives `Math.min`'s meaning. */
const plainExtreme =
  (name: 'lesser' | 'greater'): Rule =>
  (builder, [a, b]) => {
    if (!isFloat(a.type) || b.kind !== 'constant') return undefined;
    if (b.value) return builder.operation(name, b, a);
    // Adding 0 turns the -0 that `greater` would let through into 0.
    return name === 'greater' && is(b, 0) ? builder.operation('add', builder.operation(name, b, a), b) : undefined;
  };

const RULES: Partial<Record<OperationName, Rule>> = {
  add: (_, [a, b]) => (is(b, isFloat(a.type) ? -0 : 0) ? a : undefined),
  subtract: (_, [a, b]) => (is(b, 0) ? a : undefined),
  multiply(builder, [a, b]) {
    if (is(b, 1)) return a;
    if (isFloat(a.type))
      return a === b && isOperation(a, 'negate') ? builder.operation('multiply', a.args[0], a.args[0]) : undefined;
    return is(b, 0) ? b : undefined;
  },
  divide(builder, [a, b]) {
    const exponent = Math.log2(Math.abs(constantOf(b) ?? Number.NaN));
    const exact = Math.abs(exponent) < 100 && 2 ** Math.round(exponent) === Math.abs(constantOf(b) as number);
    return exact ? builder.operation('multiply', a, builder.operation('divide', 1, b)) : undefined;
  },
  negate: (_, [a]) => (isOperation(a, 'negate') ? a.args[0] : undefined),
  not: (_, [a]) => (isOperation(a, 'not') ? a.args[0] : undefined),
  and(builder, [a, b]) {
    if (is(b, 0)) return b;
    if (a === b || is(b, a.type === 'bool' ? 1 : -1)) return a;
    // `a && !(a && x)` is how lanes leave a loop.
    const both = isOperation(b, 'not') && isOperation(b.args[0], 'and') ? b.args[0].args : [];
    if (both.includes(a)) return builder.operation('and', a, builder.operation('not', both[both[0] === a ? 1 : 0]));
    return isOperation(b, 'and') && b.args.includes(a) ? b : undefined;
  },
  or: (_, [a, b]) => (a === b || is(b, 0) ? a : a.type === 'bool' && is(b, 1) ? b : undefined),
  shiftLeft: (_, [a, b]) => (is(b, 0) ? a : undefined),
  shiftRight: (_, [a, b]) => (is(b, 0) ? a : undefined),
  min: plainExtreme('lesser'),
  max: plainExtreme('greater'),
  less: narrowComparison('less'),
  lessEqual: narrowComparison('lessEqual'),
  equal: (builder, args, instruction) =>
    args[0] === args[1] && !isFloat(args[0].type)
      ? builder.constant('bool', true, instruction.lanes)
      : narrowComparison('equal')(builder, args, instruction),
  convert(builder, [a], { type }) {
    if (a.type === type) return a;
    const isChoice = isOperation(a, 'select') || isOperation(a, 'keep');
    if (isChoice && a.type === 'f64' && a.args.slice(1).every(({ kind }) => kind === 'constant')) {
      const [condition, ...arms] = a.args;
      return builder.operation(
        arms.length > 1 ? 'select' : 'keep',
        condition,
        ...arms.map((arm) => builder.convert(arm, type)),
      );
    }
    if (type === 'f32' && a.kind === 'operation' && ['add', 'subtract', 'multiply'].includes(a.name)) {
      // An f64 has over twice the digits, so rounding to it first changes no result of two f32s.
      const [first, second] = a.args.map((operand) => narrowed(builder, operand));
      if (first && second) return builder.operation(a.name, first, second);
    }
    if (!isOperation(a, 'convert')) return undefined;
    const [origin] = a.args;
    // A step that lost nothing can be skipped.
    const exact = a.type === 'f64' || (origin.type !== 'bool' && ![origin.type, a.type, type].some(isFloat));
    return exact ? builder.convert(origin, type) : undefined;
  },
  select(builder, [condition, a, b]) {
    if (condition.kind === 'constant') return condition.value ? a : b;
    if (a === b) return a;
    if (isOperation(condition, 'not')) return builder.operation('select', condition.args[0], b, a);
    const chooses = (arm: Value): boolean =>
      (isOperation(arm, 'select') || isOperation(arm, 'keep')) && arm.args[0] === condition;
    if (chooses(a)) return builder.operation('select', condition, a.args[1], b);
    if (chooses(b)) return builder.operation('select', condition, a, b.args[2] ?? 0);
    if (a.type === 'bool' && is(a, 1)) return builder.operation('or', condition, b);
    if (is(b, 0)) return builder.operation(a.type === 'bool' ? 'and' : 'keep', condition, a);
    if (!isFloat(a.type) && isOperation(a, 'add') && a.args[0] === b) {
      return builder.operation('add', b, builder.operation('keep', condition, a.args[1]));
    }
    // Taking 0 away changes no float, where adding it would turn -0 into 0.
    if (isOperation(a, 'subtract') && a.args[0] === b) {
      return builder.operation('subtract', b, builder.operation('keep', condition, a.args[1]));
    }
    if (isFloat(a.type) && isOperation(condition, 'less')) {
      const [low, high] = condition.args;
      if (low === a && high === b) return builder.operation('lesser', a, b);
      if (low === b && high === a) return builder.operation('greater', a, b);
    }
    return undefined;
  },
  keep(builder, [condition, a]) {
    if (a.type === 'i32' && is(a, 1)) return builder.convert(condition, 'i32');
    return is(a, 0) || (isOperation(a, 'keep') && a.args[0] === condition) ? a : undefined;
  },
};
