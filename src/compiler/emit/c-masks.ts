/**
 * The C forms that make, join and use masks. A mask is *narrow*, in one part, or *wide*, in two parts that line up
 * with those of an f64 vector. With AVX-512 they are builtins, which the compiler keeps in mask registers and folds
 * into the arithmetic that they guard.
 */

import { isFloat } from '../ir.ts';
import { assembly, type CForm, type CShape, isX86, lanesOf, shuffle, typeName } from './c-target.ts';

/** The codes of AVX-512's comparisons. Adding 4 to one gives its opposite, for NaN too. */
export const PREDICATES = { equal: 0, less: 1, lessEqual: 2 } as const;

function hasMaskRegisters({ set, vector }: CShape): boolean {
  return vector && set === 'avx512';
}

export const comparison =
  (name: keyof typeof PREDICATES, symbol: string): CForm =>
  (shape, a, b) =>
    hasMaskRegisters(shape) && shape.type !== 'bool'
      ? compareUnder(shape, '-1', PREDICATES[name], a, b)
      : shape.type === 'bool' && shape.vector
        ? undefined
        : `(${a} ${symbol} ${b})`;

/** AVX-512's comparison of the lanes of a mask. The other lanes come out false. */
export function compareUnder({ type, wide }: CShape, mask: string, predicate: number, a: string, b: string): string {
  if (isFloat(type)) return `__builtin_ia32_cmpp${wide ? 'd' : 's'}512_mask(${a}, ${b}, ${predicate}, ${mask}, 4)`;
  return `__builtin_ia32_${type === 'u32' ? 'u' : ''}cmpd512_mask((i32v)${a}, (i32v)${b}, ${predicate}, ${mask})`;
}

export function maskBuiltin({ wide }: CShape, name: string, ...operands: string[]): string {
  return `__builtin_ia32_k${name}${wide ? 'qi' : 'hi'}(${operands.join(', ')})`;
}

export const logic =
  (name: string, symbol: string): CForm =>
  (shape, a, b) =>
    hasMaskRegisters(shape) && shape.type === 'bool' ? maskBuiltin(shape, name, a, b) : `(${a} ${symbol} ${b})`;

export const invert: CForm = (shape, a) =>
  hasMaskRegisters(shape) ? maskBuiltin(shape, 'not', a) : `(${shape.vector ? '~' : '!'}${a})`;

export function select(shape: CShape, mask: string, a: string, b: string): string {
  const { set, type, vector, wide, clang } = shape;
  if (!vector) return `(${mask} ? ${a} : ${b})`;
  if (set === 'avx2') return assembly(shape, `vblendvp${wide ? 'd' : 's'} %3, %2, %1, %0`, [b, a, mask]);
  const [bits, name] = [typeName(shape, 'bool'), typeName(shape, type)];
  if (set !== 'avx512') return `((${name})((${bits})${b} ^ (${mask} & ((${bits})${a} ^ (${bits})${b}))))`;
  if (type === 'bool')
    return maskBuiltin(shape, 'or', maskBuiltin(shape, 'and', mask, a), maskBuiltin(shape, 'andn', mask, b));
  const [suffix, cast] = isFloat(type) ? [wide ? 'pd' : 'ps', ''] : ['d', '(i32v)'];
  return clang
    ? `__builtin_ia32_select${suffix}_512(${mask}, ${cast}${a}, ${cast}${b})`
    : `__builtin_ia32_blendm${suffix}_512_mask(${cast}${b}, ${cast}${a}, ${mask})`;
}

export function keep(shape: CShape, mask: string, a: string): string {
  const name = typeName(shape, shape.type);
  if (!shape.vector || hasMaskRegisters(shape)) return select(shape, mask, a, `(${name}){0}`);
  return `((${name})(${mask} & (${typeName(shape, 'bool')})${a}))`;
}

export function anyLane(shape: CShape, [first, last = first]: readonly string[]): string {
  if (shape.set === 'avx512') return `!${maskBuiltin(shape, 'ortestz', first, last)}`;
  const both = `(${first} | ${last})`;
  if (shape.set === 'avx2') return `(__builtin_ia32_movmskps256((f32v)${both}) != 0)`;
  if (isX86(shape)) return `(__builtin_ia32_movmskps((f32v)${both}) != 0)`;
  if (shape.set === 'plain') return `((((i64v)${both})[0] | ((i64v)${both})[1]) != 0)`;
  return `(((i64v)${assembly(shape, 'umaxp %0.4s, %1.4s, %1.4s', [both])})[0] != 0)`;
}

/** A mask in the shape's width, whichever it has now. */
export function fitMask(shape: CShape, parts: readonly string[]): readonly string[] {
  if (shape.wide === (parts.length === 2)) return parts;
  const [first, last] = parts;
  if (shape.set === 'avx512')
    return shape.wide
      ? [`((u8)${first})`, `((u8)__builtin_ia32_kshiftrihi(${first}, 8))`]
      : [`__builtin_ia32_kunpckhi(${last}, ${first})`];
  return shape.wide
    ? [0, lanesOf(shape)].map((start) => shuffle(shape, 'i64v', (word) => (start + word) >> 1, first))
    : [shuffle(shape, 'i32v', (word) => 2 * word, first, last)];
}
