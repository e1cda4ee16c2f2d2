/**
 * The C forms of arithmetic. Integers wrap, since the code is built with -fwrapv. Where the width changes, a vector
 * form reads or writes the low half of its narrow side.
 */

import { isFloat } from '../ir.ts';
import { keep, select } from './c-masks.ts';
import {
  assembly,
  type CForm,
  type CShape,
  instruction,
  isX86,
  lanesOf,
  reinterpret,
  shuffle,
  typeName,
} from './c-target.ts';

export const infix =
  (symbol: string): CForm =>
  (_, a, b) =>
    `(${a} ${symbol} ${b})`;

function library({ type }: CShape, name: string, ...operands: string[]): string {
  return `__builtin_${name}${type === 'f32' ? 'f' : ''}(${operands.join(', ')})`;
}

/** Runs an expression on the bits of floats. */
function onBits({ type, vector, wide }: CShape, operands: string[], make: (...bits: string[]) => string): string {
  const integer = wide ? 'i64' : 'i32';
  const bits = operands.map((operand) => reinterpret(vector, type, integer, operand));
  return reinterpret(vector, integer, type, `(${make(...bits)})`);
}

export const multiplyAdd: CForm = (shape, a, b, c) => {
  const { set, fuses, vector, wide, clang } = shape;
  if (!fuses) return `(${a} * ${b} + ${c})`;
  if (!vector) return library(shape, 'fma', a, b, c);
  if (clang >= 17) return `__builtin_elementwise_fma(${a}, ${b}, ${c})`;
  if (set === 'neon')
    return assembly(shape, 'fmla %0.?, %2.?, %3.?'.replaceAll('?', wide ? '2d' : '4s'), [c, a, b], true);
  // A builtin lets the compiler pick which operand is overwritten, and take in a negation or a mask.
  const name = `__builtin_ia32_vfmaddp${wide ? 'd' : 's'}`;
  if (set === 'avx512') return `${name}512_mask(${a}, ${b}, ${c}, -1, 4)`;
  return set === 'plain' ? undefined : `${name}${set === 'avx2' ? 256 : ''}(${a}, ${b}, ${c})`;
};

export const absolute: CForm = (shape, a) =>
  shape.vector
    ? onBits(shape, [a], (bits) => `${bits} & ${shape.wide ? '0x7fffffffffffffffLL' : '0x7fffffff'}`)
    : library(shape, 'fabs', a);

export const squareRoot: CForm = (shape, a) =>
  shape.vector ? instruction(shape, { x86: 'sqrtp?', neon: 'fsqrt' }, a) : library(shape, 'sqrt', a);

export const round =
  (name: 'floor' | 'ceil' | 'trunc'): CForm =>
  (shape, a) => {
    const [mode, neon] = ({ floor: [9, 'frintm'], ceil: [10, 'frintp'], trunc: [11, 'frintz'] } as const)[name];
    const x86 = `${shape.set === 'avx512' ? 'rndscale' : 'round'}p? $${mode},`;
    return shape.vector ? instruction(shape, { x86, neon }, a) : library(shape, name, a);
  };

/** `a < b ? a : b` or `a > b ? a : b`. */
export const choice =
  (name: 'min' | 'max') =>
  (shape: CShape, a: string, b: string): string => {
    const sign = shape.type === 'u32' ? 'u' : 's';
    const names = isFloat(shape.type) ? { x86: `${name}p?` } : { x86: `p${name}${sign}d`, neon: sign + name };
    const single = shape.vector ? instruction(shape, names, a, b) : undefined;
    return single ?? select(shape, `((${typeName(shape, 'bool')})(${a} ${name === 'min' ? '<' : '>'} ${b}))`, a, b);
  };

/** The two orders of a choice differ only on NaN and on zeros, and the union of their bits is then the least. */
export const extremum =
  (name: 'min' | 'max'): CForm =>
  (shape, a, b) => {
    if (!isFloat(shape.type)) return choice(name)(shape, a, b);
    if (shape.vector && shape.set === 'neon') return instruction(shape, { neon: `f${name}` }, a, b);
    const signed = (value: string): string => (name === 'min' ? value : `(-${value})`);
    const [x, y, lesser] = [signed(a), signed(b), choice('min')];
    return signed(onBits(shape, [lesser(shape, x, y), lesser(shape, y, x)], (p, q) => `${p} | ${q}`));
  };

export const shiftLeft: CForm = (shape, a, b) => {
  const unsigned = typeName(shape, 'u32');
  return `((${unsigned})${a} << ((${unsigned})${b} & 31))`;
};

export const leadingZeros: CForm = (shape, a) =>
  shape.vector
    ? instruction(shape, { x86: shape.set === 'avx512' ? 'plzcntd' : undefined, neon: 'clz' }, a)
    : `(${a} ? __builtin_clz(${a}) : 32)`;

/** The low (0) or high (1) word of an f64. */
export const wordOf =
  (which: 0 | 1): CForm =>
  (shape, a) =>
    shape.vector
      ? shuffle(shape, 'i32v', (word) => (2 * word + which) % lanesOf(shape), a)
      : `(${reinterpret(false, 'f64', 'i64', a)} >> ${32 * which})`;

export const joinWords: CForm = (shape, high, low) =>
  shape.vector
    ? shuffle(shape, 'f64v', (word) => (word >> 1) + (word % 2) * lanesOf(shape), low, high)
    : reinterpret(false, 'i64', 'f64', `(i64)((unsigned long long)(u32)${high} << 32 | (u32)${low})`);

export const convert: CForm = (shape, a) => {
  const { set, type, result, vector, wide } = shape;
  const toInteger = isFloat(type) && !isFloat(result);
  // A cast of a float that does not fit is undefined in C, where the instruction is not.
  if (!vector) return toInteger ? `(${library(shape, 'fabs', a)} < 2147483648.0f ? (i32)${a} : -2147483647 - 1)` : a;
  if (type === 'bool') return keep({ ...shape, type: 'i32', result: 'i32' }, a, '((i32v){0} + 1)');
  if (!isFloat(type) && !isFloat(result)) return a;
  if (type === 'u32' && set !== 'avx512') return convertUnsigned(shape, a);
  if (wide) return convertWidth(shape, a);
  return toInteger
    ? instruction(shape, { x86: 'cvttps2dq', neon: 'fcvtzs' }, a)
    : `__builtin_convertvector(${a}, f32v)`;
};

/** Each half of the bits converts exactly, so only their sum rounds. */
function convertUnsigned(shape: CShape, a: string): string | undefined {
  const [high, low] = ['>> 16', '& 65535'].map((half) => convert({ ...shape, type: 'i32' }, `((i32v)(${a} ${half}))`));
  return high && `(${high} * 65536.0f + ${low})`;
}

function convertWidth(shape: CShape, a: string): string | undefined {
  const { set, type, result } = shape;
  const widens = result === 'f64';
  if (set === 'neon') {
    const texts = widens
      ? ['fcvtl %0.2d, %1.2s', 'sxtl %0.2d, %1.2s\\nscvtf %0.2d, %0.2d']
      : ['fcvtn %0.2s, %1.2d', 'fcvtzs %0.2d, %1.2d\\nxtn %0.2s, %0.2d'];
    return assembly(shape, texts[isFloat(type) && isFloat(result) ? 0 : 1], [a]);
  }
  if (!isX86(shape)) return undefined;
  const integers = type === 'u32' ? 'udq' : 'dq';
  const name = widens ? `cvt${isFloat(type) ? 'ps' : integers}2pd` : result === 'f32' ? 'cvtpd2ps' : 'cvttpd2dq';
  if (set === 'sse4') return assembly(shape, `${name} %1, %0`, [a]);
  const half = set === 'avx512' ? 't' : 'x';
  return assembly(shape, widens ? `v${name} %${half}1, %0` : `v${name} %1, %${half}0`, [a]);
}
