/** Writes a packed tree (see `packed-tree.ts`). Only the build needs this half. */
import { COMMON, Cursor, DIGITS, FIRST_DIGIT, FIRST_SHAPE, SHAPES, SPELLED, TAG } from './packed-tree.ts';

type Entries = Readonly<Record<string, unknown>>;

/** The tree's offsets are into `source`. */
export function packTree(tree: unknown, source: string): string {
  const cursor = new Cursor(source);
  const { tokens } = cursor;
  const tokenFrom = new Map<unknown, number>(tokens.map(({ start }, k) => [start, k]));
  const tokenAfter = new Map<unknown, number>(tokens.map(({ end }, k) => [end, k + 1]));

  const moveTo = (tag: number, token: number): string => {
    const gap = token - cursor.at;
    cursor.at = token;
    return gap === 0 ? '' : whole(tag) + whole(gap < 0 ? -2 * gap - 1 : 2 * gap);
  };

  function pack(value: unknown): string {
    if (COMMON.includes(value)) return whole(TAG.firstCommon + COMMON.indexOf(value));
    if (typeof value === 'number') return whole(TAG.number) + text(String(value));
    if (typeof value === 'string') return whole(TAG.string) + text(value);
    if (Array.isArray(value)) return whole(TAG.array) + list(cursor.list(value.length, (k) => pack(value[k])));
    const node = value as Entries;
    const [first, after] = [tokenFrom.get(node.start), tokenAfter.get(node.end)];
    const shape = SHAPES.findIndex((candidate) => fits(node, candidate, source));
    if (shape < 0 || first === undefined || after === undefined)
      return whole(TAG.object) + list(Object.entries(node).map(([key, entry]) => text(key) + pack(entry)));
    const opening = moveTo(TAG.moveStart, first);
    let values = '';
    cursor.walk(SHAPES[shape].slice(1), (key) => {
      values += pack(node[key]);
      return node[key];
    });
    return opening + moveTo(TAG.moveEnd, after) + whole(FIRST_SHAPE + shape) + values;
  }
  return pack(tree);
}

function fits(node: Entries, [type, ...parts]: readonly string[], source: string): boolean {
  const keys = parts.filter((part) => /[a-z]/.test(part));
  if (node.type !== type || Object.keys(node).length !== ['type', 'start', 'end', ...keys].length) return false;
  const spelling = source.slice(node.start as number, node.end as number);
  return keys.every((key) => (key in SPELLED ? node[key.slice(1)] === SPELLED[key](spelling) : key in node));
}

function whole(number: number): string {
  return '~'.repeat(Math.floor(number / DIGITS)) + String.fromCharCode(FIRST_DIGIT + (number % DIGITS));
}

function text(value: string): string {
  return whole(value.length) + value;
}

function list(items: readonly string[]): string {
  return whole(items.length) + items.join('');
}
