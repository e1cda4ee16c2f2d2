/**
 * What C code is written for, and the words that it is written in. A *part* is one vector register, whose C type is
 * its element's with a `v`, such as `f32v`. What GNU vector extensions cannot say is one line of inline assembly:
 * gcc and clang read that alike, where their builtins differ and <immintrin.h> takes longer to read than a kernel
 * takes to build.
 */

import type { Type } from '../ir.ts';

/** `plain` leaves everything to the compiler, which may take a lane at a time. */
export type InstructionSet = 'avx512' | 'avx2' | 'sse4' | 'neon' | 'plain';

export interface CTarget {
  readonly set: InstructionSet;
  /** Whether the CPU has a fused multiply-add. */
  readonly fuses: boolean;
  /** clang's major version, and 0 for gcc. */
  readonly clang: number;
}

/** The operands of one C expression: scalars, or one part of vectors. */
export interface CShape extends CTarget {
  readonly type: Type;
  readonly result: Type;
  readonly vector: boolean;
  /** Whether a part has 64 bits a lane, and so half of the lanes. */
  readonly wide: boolean;
}

/** Undefined where there is no vector form, and the scalar one is to run on each lane. */
export type CForm = (shape: CShape, ...operands: string[]) => string | undefined;

export function lanesOf({ set }: CTarget): number {
  return { avx512: 16, avx2: 8, sse4: 4, neon: 4, plain: 4 }[set];
}

export function isX86({ set }: CTarget): boolean {
  return set !== 'neon' && set !== 'plain';
}

export function typeDefinitions(target: CTarget): string {
  const names = { i32: 'int', u32: 'unsigned', i64: 'long long', f32: 'float', f64: 'double' };
  const size = `vector_size(${4 * lanesOf(target)})`;
  const lines = Object.entries(names).map(
    ([name, c]) =>
      `typedef ${c} ${name}, ${name}v __attribute__((${size})), ${name}v_unaligned __attribute__((${size}, aligned(4))), ${name}q __attribute__((vector_size(16), aligned(4)));`,
  );
  return ['typedef unsigned char u8;', 'typedef unsigned short u16;', ...lines].join('\n');
}

/** A scalar bool is 0 or 1. A mask has a bit for each lane with AVX-512, and else lanes of all ones or all zeros. */
export function typeName({ set, vector, wide }: CShape, type: Type): string {
  if (type !== 'bool') return vector ? `${type}v` : type;
  if (!vector) return 'i32';
  if (set === 'avx512') return wide ? 'u8' : 'u16';
  return wide ? 'i64v' : 'i32v';
}

export function reinterpret(vector: boolean, from: string, to: string, value: string): string {
  return vector ? `((${to}v)${value})` : `((union { ${from} from; ${to} to; }){ ${value} }).to`;
}

/** Picks a part's 32-bit words from those of two parts. */
export function shuffle(target: CTarget, type: string, pick: (word: number) => number, a: string, b = a): string {
  const words = Array.from({ length: lanesOf(target) }, (_, word) => pick(word)).join();
  // Floats stay floats, since some CPUs charge for a move between their float and integer units.
  const unit = type[0] === 'f' ? 'f32v' : 'i32v';
  return target.clang
    ? `((${type})__builtin_shufflevector((${unit})${a}, (${unit})${b}, ${words}))`
    : `((${type})__builtin_shuffle((${unit})${a}, (${unit})${b}, (i32v){${words}}))`;
}

/** `%0` is the result. With `overwrites`, it takes the first operand's register. */
export function assembly(shape: CShape, text: string, operands: readonly string[], overwrites = false): string {
  const register = shape.set === 'neon' ? 'w' : shape.set === 'avx512' ? 'v' : 'x';
  const inputs = operands.map((operand, k) => `"${overwrites && k === 0 ? 0 : register}"(${operand})`);
  const type = shape.result === 'bool' ? typeName(shape, 'bool') : `${shape.result}v`;
  return `({ ${type} r; __asm__("${text}" : "=${register}"(r) : ${inputs.join(', ')}); r; })`;
}

/** One lane-by-lane instruction. In an x86 name, `?` stands for the `s` or `d` of the float type. */
export function instruction(
  shape: CShape,
  names: { x86?: string; neon?: string },
  ...operands: string[]
): string | undefined {
  const { set, wide } = shape;
  if (set === 'neon' && names.neon) {
    const registers = [0, ...operands.map((_, k) => k + 1)].map((k) => `%${k}.${wide ? '2d' : '4s'}`);
    return assembly(shape, `${names.neon} ${registers.join(', ')}`, operands);
  }
  if (!isX86(shape) || !names.x86) return undefined;
  const name = names.x86.replace('?', wide ? 'd' : 's');
  if (set === 'sse4') return assembly(shape, `${name} %${operands.length}, %0`, operands, operands.length > 1);
  return assembly(shape, `v${name} ${operands.map((_, k) => `%${operands.length - k}, `).join('')}%0`, operands);
}
