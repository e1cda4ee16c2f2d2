/**
 * A *row* is a line of a text file that is not blank. It has *words*, separated by blanks, and may end in a *comment*
 * that starts at `#`. `Rows` is a cursor that stands on one row at a time, and keeps one piece of the file in memory.
 */

import { parseDecimal } from './decimal.ts';
import { FileError, quote } from './file-error.ts';
import type { OpenSource } from './source.ts';

export const largestInteger = 2 ** 31 - 1;
const longestLine = 1 << 20;
const lineFeed = 0x0a;
const carriageReturn = 0x0d;
const hash = 0x23;
const lastAscii = 0x7f;

export class Rows {
  /** The line that the cursor stands on, from 1. */
  line = 0;
  /** It is 0 for a row that is only a comment, and after the last row. */
  wordCount = 0;
  readonly #source: OpenSource;
  #text = '';
  #lineStart = 0;
  #nextLineStart = 0;
  #commentStart = 0;
  #lineEnd = 0;
  /** The start and the end of each word, so that a number is read with no string made for it. */
  readonly #bounds: number[] = [];
  #sourceEnded = false;
  #lacksLineBreak = false;
  #keepsText = false;

  constructor(source: OpenSource) {
    this.#source = source;
  }

  /** Lets `look` read the first few lines, and then goes back to before the first. */
  async preview<T>(look: () => Promise<T>): Promise<T> {
    this.#keepsText = true;
    const result = await look();
    this.#keepsText = this.#lacksLineBreak = false;
    this.line = this.wordCount = this.#nextLineStart = 0;
    return result;
  }

  /** Moves to the next line, which may be blank. False at the end of the file. */
  async nextLine(): Promise<boolean> {
    while (!this.#scanLine()) if (!(await this.#refill())) return false;
    return true;
  }

  /** Moves to the next row, which may be only a comment. False at the end of the file. */
  async nextRow(): Promise<boolean> {
    do {
      while (this.#scanLine()) if (this.wordCount > 0 || this.comment !== '') return true;
    } while (await this.#refill());
    return false;
  }

  /** Moves to the next row that has words. False at the end of the file. */
  async next(): Promise<boolean> {
    while (!this.nextInMemory()) if (!(await this.#refill())) return false;
    return true;
  }

  /** `next` without the wait, which would cost as much as reading the row. False when only `next` can tell. */
  nextInMemory(): boolean {
    while (this.#scanLine()) if (this.wordCount > 0) return true;
    return false;
  }

  /** The whole line, with its comment. */
  get text(): string {
    return this.#text.slice(this.#lineStart, this.#lineEnd);
  }

  get comment(): string {
    return this.#text.slice(this.#commentStart + 1, this.#lineEnd).trim();
  }

  /** The words from `first` on, with one space between them. */
  words(first = 0): string {
    return Array.from({ length: this.wordCount - first }, (_, index) => this.word(first + index)).join(' ');
  }

  word(index: number): string {
    return this.#text.slice(this.#bounds[2 * index], this.#bounds[2 * index + 1]);
  }

  isNumber(index: number): boolean {
    return index < this.wordCount && !Number.isNaN(this.#decimal(index));
  }

  /** Reads a finite number. `what` names it in an error. */
  number(index: number, what: string): number {
    const value = this.#decimal(index);
    if (Number.isFinite(value)) return value;
    const word = this.word(index);
    const advice = /^[+-]?\d*,\d/.test(word)
      ? '. Write decimals with a point, and put only blanks between numbers'
      : '';
    throw this.error(`${what} is ${quote(word)}, which is not a finite number${advice}`);
  }

  /** Reads a whole number, however it is spelled: `1000`, `1000.0`, `1e3`. */
  integer(index: number, what: string, least: number, most = largestInteger): number {
    const value = this.number(index, what);
    if (Number.isInteger(value) && value >= least && value <= most) return value;
    throw this.error(`${what} is ${quote(this.word(index))}, but must be a whole number from ${least} to ${most}`);
  }

  /** An error at the cursor, or at an earlier line. */
  error(reason: string, line = this.line): FileError {
    const cutOff = this.#lacksLineBreak && line === this.line && line > 1 && this.wordCount > 0;
    const note = cutOff ? '. The file ends in this line, so it may be cut off' : '';
    return new FileError(this.#source.name, Math.max(line, 1), reason + note);
  }

  #decimal(index: number): number {
    return parseDecimal(this.#text, this.#bounds[2 * index], this.#bounds[2 * index + 1]);
  }

  /** Splits the next line into words. False if the text in memory holds no whole line. */
  #scanLine(): boolean {
    const text = this.#text;
    const bounds = this.#bounds;
    const start = this.#nextLineStart;
    let boundCount = 0;
    let commentStart = -1;
    let at = start;
    this.wordCount = 0;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === lineFeed || code === carriageReturn) break;
      if (commentStart >= 0) continue;
      if (code === hash) commentStart = at;
      const inWord = (boundCount & 1) === 1;
      if (inWord === (code === hash || isBlank(code))) bounds[boundCount++] = at;
      if (code > hash && code <= lastAscii) at = skipPlain(text, at + 1) - 1;
    }
    if (at - start > longestLine) {
      throw this.error(`the line is longer than ${longestLine} characters`, this.line + 1);
    }
    // A carriage return at the very end may be the first half of a CRLF.
    const mayGoOn = at === text.length || (at === text.length - 1 && text.charCodeAt(at) === carriageReturn);
    if (start >= text.length || (mayGoOn && !this.#sourceEnded)) return false;
    bounds[boundCount] = at;
    this.wordCount = (boundCount + 1) >> 1;
    this.line++;
    this.#commentStart = commentStart < 0 ? at : commentStart;
    this.#lineStart = start;
    this.#lineEnd = at;
    this.#lacksLineBreak = at === text.length;
    this.#nextLineStart = at + (text.startsWith('\r\n', at) ? 2 : 1);
    return true;
  }

  /** Reads on to a line break, so that a long line in small pieces is not scanned again for each. */
  async #refill(): Promise<boolean> {
    if (this.#sourceEnded) return false;
    const dropped = this.#keepsText ? 0 : this.#nextLineStart;
    const pieces = [this.#text.slice(dropped)];
    for (let length = 0; length <= longestLine; ) {
      const next = await this.#source.pieces.next();
      if (next.done) {
        this.#sourceEnded = true;
        break;
      }
      pieces.push(next.value);
      length += next.value.length;
      if (/[\n\r]/.test(next.value)) break;
    }
    this.#text = pieces.join('');
    this.#nextLineStart -= dropped;
    return true;
  }
}

/** Passes over the inside of a word, which is most of a file, in a loop with as few tests as can be. */
function skipPlain(text: string, start: number): number {
  let at = start;
  for (const end = text.length; at < end; at++) {
    const code = text.charCodeAt(at);
    if (code <= hash || code > lastAscii) break;
  }
  return at;
}

/** Text pasted from a web page has no-break spaces, and a stream of text still has its byte-order mark. */
function isBlank(code: number): boolean {
  return code > 32
    ? code > lastAscii && /\s/.test(String.fromCharCode(code))
    : code === 32 || (code >= 9 && code <= 12);
}
