/** An *excerpt* is the part of a capture that shows the function itself: its lines, and its packed tree. */
import type { Node } from 'oxc-parser';
import type { PackedCapture } from './captured.ts';
import { packTree } from './pack-tree.ts';
import { LINE_BREAK } from './source-error.ts';
import type { FunctionNode, Syntax } from './syntax.ts';

export type Excerpt = Pick<PackedCapture, 'line' | 'source' | 'packedTree'>;

export function excerpt(syntax: Syntax, kernel: FunctionNode, directives: ReadonlySet<Node>): Excerpt {
  const { text } = syntax;
  const linesBefore = text
    .slice(0, kernel.start)
    .replace(/^\uFEFF/, '')
    .split(LINE_BREAK);
  const start = kernel.start - linesBefore[linesBefore.length - 1].length;
  const written = text.slice(start, kernel.end) + text.slice(kernel.end).split(LINE_BREAK, 1)[0];
  const characters = written.split('');
  for (const { index } of written.matchAll(/\r\n/g)) characters[index] = '';
  const offsets = [0];
  for (const [k, { length }] of characters.entries()) offsets.push(offsets[k] + length);
  const source = characters.join('').split(LINE_BREAK).join('\n');
  const tree = plainTree(kernel, directives, (offset) => offsets[offset - start]);
  return { line: linesBefore.length, source, packedTree: packTree(tree, source) };
}

/** A copy with only what `Capture.tree` has. */
export function plainTree(
  value: unknown,
  directives: ReadonlySet<Node>,
  relocate: (offset: number) => number,
): unknown {
  const copy = (child: unknown): unknown => plainTree(child, directives, relocate);
  if (Array.isArray(value)) return value.filter((child) => !directives.has(child)).map(copy);
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).flatMap(([key, child]) => {
    if (key === 'start' || key === 'end') return [[key, relocate(child)]];
    if (key === 'value' && (value as Node).type === 'Literal')
      return [[key, 'regex' in value || 'bigint' in value ? null : child]];
    return key === 'range' || (child ?? false) === false ? [] : [[key, copy(child)]];
  });
  return Object.fromEntries(entries);
}
