/** An *excerpt* is the part of a capture that shows the function itself: its lines, and its packed tree. */
import type { Node, Span } from 'oxc-parser';
import type { PackedCapture } from './captured.ts';
import { packTree } from './pack-tree.ts';
import { LINE_BREAK } from './source-error.ts';
import type { FunctionNode, Syntax } from './syntax.ts';

export type Excerpt = Pick<PackedCapture, 'line' | 'source' | 'packedTree'>;

export function excerpt(syntax: Syntax, kernel: FunctionNode, directives: ReadonlySet<Node>, terse: boolean): Excerpt {
  const { text } = syntax;
  const linesBefore = text
    .slice(0, kernel.start)
    .replace(/^\uFEFF/, '')
    .split(LINE_BREAK);
  const start = kernel.start - linesBefore[linesBefore.length - 1].length;
  const written = text.slice(start, kernel.end) + text.slice(kernel.end).split(LINE_BREAK, 1)[0];
  const characters = written.split('');
  if (terse) dropAllButCode(characters, start, syntax, kernel, directives);
  for (const { index } of written.matchAll(/\r\n/g)) characters[index] = '';
  const offsets = [0];
  for (const [k, { length }] of characters.entries()) offsets.push(offsets[k] + length);
  const source = characters.join('').split(LINE_BREAK).join('\n');
  const tree = plainTree(kernel, directives, (offset) => offsets[offset - start]);
  return { line: linesBefore.length, source, packedTree: packTree(tree, source) };
}

/** Empties the characters of comments, types and needless spaces, and keeps every line. The first is at `start`. */
function dropAllButCode(
  characters: string[],
  start: number,
  { asides, parents }: Syntax,
  kernel: FunctionNode,
  directives: ReadonlySet<Node>,
): void {
  const isInside = (span: Span): boolean => span.start >= kernel.start && span.end <= kernel.end;
  const within = (spans: readonly Span[], k: number): boolean =>
    spans.some((span) => span.start <= start + k && start + k < span.end);
  const unneeded = [...asides, ...directives].filter(isInside);
  const quoted = [...parents.keys()].filter((node) => /^(Literal|TemplateElement)$/.test(node.type) && isInside(node));
  let previous = '';
  for (const [k, character] of characters.entries()) {
    const isNeedlessSpace = character === ' ' && !/^[\w$]{2}$/.test(previous + characters[k + 1]) && !within(quoted, k);
    const isUnneeded = isNeedlessSpace || within(unneeded, k) || !within([kernel], k);
    if (isUnneeded && !LINE_BREAK.test(character)) characters[k] = '';
    else previous = character;
  }
}

/** A copy with only what `Capture.tree` has. */
function plainTree(value: unknown, directives: ReadonlySet<Node>, relocate: (offset: number) => number): unknown {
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
