/** Reads a frame's comment line. In plain XYZ it is free text, so whatever is not a `key=value` pair is passed over. */

import { parseDecimal } from '../decimal.ts';
import { quote } from '../file-error.ts';
import type { Box, Triple } from '../frame.ts';
import type { Rows } from '../rows.ts';
import { reservedKeys } from './extended-xyz.ts';

export interface CommentLine {
  readonly box: Box | undefined;
  /** The value of `Properties`. */
  readonly properties: string | undefined;
  readonly info: Readonly<Record<string, number>>;
}

// A quote or a bracket that is never closed runs to the end of the line, so no text is scanned twice.
const quoted = String.raw`"(?:[^"\\]|\\.)*"?`;
const enclosed = String.raw`${quoted}|'[^']*'?|“[^”]*”?|\{[^}]*\}?|\[(?:\[[^\]]*\]?|[^\]])*\]?`;
const pairs = new RegExp(String.raw`("[^"\s]*"|[^\s=]+)(?:\s*=\s*(${enclosed}|\S*))?`, 'g');

export function readCommentLine(rows: Rows): CommentLine {
  const standard = new Map<string, string>();
  const info: [string, number][] = [];
  for (const [, name, value] of rows.text.matchAll(pairs)) {
    if (value === undefined) continue;
    const key = name.replace(/^[#"]+|"$/g, '');
    const words = wordsOf(value);
    if (reservedKeys.includes(key.toLowerCase())) standard.set(key.toLowerCase(), value);
    else if (words.length === 1 && Number.isFinite(decimal(words[0]))) info.push([key, decimal(words[0])]);
  }
  const properties = standard.get('properties');
  return {
    box: boxOf(rows, standard),
    properties: properties && wordsOf(properties).join(''),
    info: Object.fromEntries(info),
  };
}

export function parseLogical(word: string): boolean | undefined {
  return /^(t|true|1|\.true\.)$/i.test(word) ? true : /^(f|false|0|\.false\.)$/i.test(word) ? false : undefined;
}

function boxOf(rows: Rows, standard: ReadonlyMap<string, string>): Box | undefined {
  const lattice = standard.get('lattice');
  // A free comment may well say "lattice=fcc" or "lattice = 5.43".
  if (lattice === undefined || (!standard.has('properties') && !/^["'“{[]/.test(lattice))) return undefined;
  const numbers = (key: string, text: string, count: number): number[] => {
    const values = wordsOf(text).map(decimal);
    if (values.length === count && values.every(Number.isFinite)) return values;
    throw rows.error(`${key} must be ${count} finite numbers in quotes, not ${quote(text)}`);
  };
  const cell = numbers('Lattice', lattice, 9);
  const pbc = standard.get('pbc') ?? 'T';
  const flags = wordsOf(pbc).map(parseLogical);
  if ((flags.length !== 1 && flags.length !== 3) || flags.includes(undefined))
    throw rows.error(`pbc must be three of T and F in quotes, not ${quote(pbc)}`);
  return {
    origin: tripleAt(numbers('Origin', standard.get('origin') ?? '0 0 0', 3), 0),
    vectors: [tripleAt(cell, 0), tripleAt(cell, 3), tripleAt(cell, 6)],
    periodic: tripleAt([...flags, ...flags, ...flags] as boolean[], 0),
  };
}

function tripleAt<T>(values: readonly T[], at: number): Triple<T> {
  return [values[at], values[at + 1], values[at + 2]];
}

function wordsOf(value: string): string[] {
  return value.split(/[\s,"'“”{}[\]]+/).filter(Boolean);
}

function decimal(word: string): number {
  return parseDecimal(word, 0, word.length);
}
