/** C for the quads of a part. Vector extensions can take a part apart, but only assembly joins one in registers. */

import type { Type } from '../ir.ts';
import type { CTarget } from './c-target.ts';

/** One part, from the quads at these places in memory. */
export function joinQuads({ set }: CTarget, type: Type, [first, ...others]: readonly string[]): string {
  if (others.length === 0) return first;
  const [insert, register] = set === 'avx512' ? ['vinsertf32x4', 'v'] : ['vinsertf128', 'x'];
  const steps = others.map(
    (quad, k) => `__asm__("${insert} $${k + 1}, %2, %1, %0" : "=${register}"(r) : "${register}"(r), "m"(${quad}));`,
  );
  return `({ ${type}v r; __asm__("vmovups %1, %x0" : "=${register}"(r) : "m"(${first})); ${steps.join(' ')} r; })`;
}

export function quadOf(type: Type, part: string, index: number): string {
  return `((union { ${type}v part; ${type}q quads[sizeof(${type}v) / 16]; }){ ${part} }).quads[${index}]`;
}
