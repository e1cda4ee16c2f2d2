/** Writes a packed tree (see `packed-tree.ts`). Only the build needs this half. */
import { DIGITS, FIRST_DIGIT, SHAPES, SPELLED, TAG, tokensOf } from './packed-tree.ts';

type Entries = Readonly<Record<string, unknown>>;

/** `json` is a tree whose offsets are into `source`. */
export function packTree(json: string, source: string): string {
  const tokens = tokensOf(source);
  const tokenFrom = new Map<unknown, number>(tokens.map(({ start }, k) => [start, k]));
  const tokenAfter = new Map<unknown, number>(tokens.map(({ end }, k) => [end, k + 1]));
  let token = 0;

  const skipTo = (next: number): string => {
    const gap = next - token;
    token = next;
    return whole(gap < 0 ? -2 * gap - 1 : 2 * gap);
  };

  function pack(value: unknown): string {
    if (value === null || typeof value === 'boolean') return whole(TAG[`${value}`]);
    if (typeof value === 'number') return whole(TAG.number) + text(String(value));
    if (typeof value === 'string') return whole(TAG.string) + text(value);
    if (Array.isArray(value)) return whole(TAG.array) + list(value.map(pack));
    const node = value as Entries;
    const [first, after] = [tokenFrom.get(node.start), tokenAfter.get(node.end)];
    const shape = SHAPES.findIndex((candidate) => fits(node, candidate, source));
    if (shape < 0 || first === undefined || after === undefined)
      return whole(TAG.object) + list(Object.entries(node).map(([key, entry]) => text(key) + pack(entry)));
    const opening = whole(TAG.firstShape + shape) + skipTo(first);
    const values = SHAPES[shape].slice(1).map((key) => (key in SPELLED ? '' : pack(node[key])));
    return opening + values.join('') + skipTo(after);
  }
  return pack(JSON.parse(json));
}

function fits(node: Entries, [type, ...keys]: readonly string[], source: string): boolean {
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
