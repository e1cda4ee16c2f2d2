/** An *excerpt* is the part of a capture that shows the function itself: its lines, and its packed tree. */
import type { Node } from 'oxc-parser';
import type { PackedCapture } from './captured.ts';
import { packTree } from './pack-tree.ts';
import { LINE_BREAK } from './source-error.ts';
import type { FunctionNode } from './syntax.ts';

export type Excerpt = Pick<PackedCapture, 'line' | 'source' | 'packedTree'>;

export function excerpt(text: string, kernel: FunctionNode, directives: ReadonlySet<Node>): Excerpt {
  const linesBefore = text
    .slice(0, kernel.start)
    .replace(/^\uFEFF/, '')
    .split(LINE_BREAK);
  const start = kernel.start - linesBefore[linesBefore.length - 1].length;
  const written = text.slice(start, kernel.end) + text.slice(kernel.end).split(LINE_BREAK, 1)[0];
  // `source` has one character where the text has CRLF, which shifts every later offset.
  const returns = Array.from(written.matchAll(/\r\n/g), ({ index }) => start + index);
  const relocate = (offset: number): number => offset - start - returns.filter((at) => at < offset).length;
  const source = written.split(LINE_BREAK).join('\n');
  return { line: linesBefore.length, source, packedTree: packTree(serialize(kernel, directives, relocate), source) };
}

/** Stands in for a literal such as 1e999, which `JSON.parse` reads but `JSON.stringify` writes as null. */
const INFINITE = { infinite: true };

function serialize(kernel: FunctionNode, directives: ReadonlySet<Node>, relocate: (offset: number) => number): string {
  function replace(this: Node | unknown[], key: string, value: unknown): unknown {
    if (Array.isArray(this)) return value;
    if (key === 'start' || key === 'end') return relocate(value as number);
    if (key === 'value' && this.type === 'Literal') {
      if ('regex' in this || 'bigint' in this) return null;
      return value === Infinity ? INFINITE : value;
    }
    if (key === 'range' || value === null || value === false) return undefined;
    return Array.isArray(value) ? value.filter((child) => !directives.has(child)) : value;
  }
  return JSON.stringify(kernel, replace).replaceAll(JSON.stringify(INFINITE), '1e999');
}
