/**
 * The text that `emitWasm` writes, as the bytes of a module. It reads no more than that: one imported memory, and one
 * exported function in folded form. An assembler for the whole language would be a tenth of a page's download.
 */

import { OPCODES } from './wasm-opcodes.ts';

const SECTION = { type: 1, import: 2, function: 3, export: 7, code: 10 } as const;
const TYPE: Readonly<Record<string, number>> = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b };
const [FUNCTION_TYPE, NO_RESULT, MEMORY_KIND, FUNCTION_KIND] = [0x60, 0x40, 2, 0];

const HEAD = /\(memory (\d+) (\d+)( shared)?\)\)\s*\(func \(export "run"\)(.*)\(result i32\)\s*\(local (.*)\)/;

export function assembleWasm(text: string): Uint8Array<ArrayBuffer> {
  const head = HEAD.exec(text) as RegExpExecArray;
  const [whole, least, most, shared, signature, locals] = head;
  const parameters = signature.match(/\$\w+/g) ?? [];
  const groups = Array.from(locals.matchAll(/(\w+)(?: \1)*/g), ([run, type]) => [
    ...unsigned(run.split(' ').length),
    TYPE[type],
  ]);
  const code = list(groups).concat(new Encoder(text.slice(head.index + whole.length), parameters).body());
  const limits = [shared ? 3 : 1, ...unsigned(Number(least)), ...unsigned(Number(most))];
  const section = (id: number, item: number[]): number[] => [id].concat(sized(list([item])));
  return new Uint8Array(
    [0, ...ascii('asm'), 1, 0, 0, 0].concat(
      section(SECTION.type, [FUNCTION_TYPE, ...sized(parameters.map(() => TYPE.i32)), 1, TYPE.i32]),
      section(SECTION.import, [...sized(ascii('env')), ...sized(ascii('memory')), MEMORY_KIND, ...limits]),
      section(SECTION.function, [0]),
      section(SECTION.export, [...sized(ascii('run')), FUNCTION_KIND, 0]),
      section(SECTION.code, sized(code)),
    ),
  );
}

class Encoder {
  private readonly bytes: number[] = [];
  /** The open blocks' names, from the outermost. */
  private readonly labels: string[] = [];
  /** An opening parenthesis is one token with the name after it. */
  private readonly tokens: readonly string[];
  private readonly parameters: readonly string[];
  private at = 0;

  constructor(text: string, parameters: readonly string[]) {
    this.tokens = text.match(/\(?[^\s()]+|\)/g) ?? [];
    this.parameters = parameters;
  }

  body(): number[] {
    this.sequence();
    this.opcode('end');
    return this.bytes;
  }

  /** Instructions, up to and with a closing parenthesis. */
  private sequence(): void {
    while (this.tokens[this.at] !== ')') this.instruction();
    this.at++;
  }

  private instruction(): void {
    const { tokens } = this;
    const name = tokens[this.at++].slice(1);
    const words: string[] = [];
    while (tokens[this.at][0] !== '(' && tokens[this.at] !== ')') words.push(tokens[this.at++]);
    if (name === 'block' || name === 'loop' || name === 'if') return this.structure(name, words[0]);
    this.sequence();
    this.opcode(name);
    if (words.length > 0 || name.includes('.')) this.bytes.push(...this.immediates(name, words));
  }

  private structure(name: string, label = ''): void {
    if (name === 'if') this.instruction();
    this.opcode(name);
    this.bytes.push(NO_RESULT);
    this.labels.push(label);
    while (name === 'if' && this.tokens[this.at] !== ')') {
      if (this.tokens[this.at++] === '(else') this.opcode('else');
      this.sequence();
    }
    this.sequence();
    this.labels.pop();
    this.opcode('end');
  }

  private opcode(name: string): void {
    const opcode = OPCODES.get(name);
    if (!opcode) throw new Error(`wasm-opcodes.ts has no instruction ${name}`);
    if (opcode.page) this.bytes.push(opcode.page, ...unsigned(opcode.code));
    else this.bytes.push(opcode.code);
  }

  private immediates(name: string, words: readonly string[]): Iterable<number> {
    const [word] = words;
    if (name.startsWith('local.')) return unsigned(word[0] === '$' ? this.parameters.indexOf(word) : Number(word));
    if (name.startsWith('br'))
      return unsigned(word[0] === '$' ? this.labels.length - 1 - this.labels.lastIndexOf(word) : Number(word));
    if (name.endsWith('.const')) return constant(name, words);
    const access = /^.(\d+)\.(?:atomic\.)?(?:load|store|rmw)(\d*)/.exec(name);
    if (!access) return words.map(Number);
    const alignment = Math.log2(Number(access[2] || access[1]) / 8);
    const offset = word?.startsWith('offset=') ? word.slice('offset='.length) : undefined;
    return [alignment, ...unsigned(Number(offset ?? 0)), ...words.slice(offset ? 1 : 0).map(Number)];
  }
}

function constant(name: string, words: readonly string[]): Iterable<number> {
  if (name === 'v128.const') return new Uint8Array(Int32Array.from(words.slice(1), Number).buffer);
  const [word] = words;
  if (name[0] === 'i') return signed(BigInt.asIntN(name === 'i32.const' ? 32 : 64, BigInt(word)));
  // The bits of a NaN that JavaScript stores are the engine's choice.
  if (word === 'nan') return name === 'f32.const' ? [0, 0, 0xc0, 0x7f] : [0, 0, 0, 0, 0, 0, 0xf8, 0x7f];
  const value = Number(word.replace('inf', 'Infinity'));
  return new Uint8Array((name === 'f32.const' ? Float32Array : Float64Array).of(value).buffer);
}

/** LEB128: seven bits a byte from the lowest, with the top bit set in all but the last. */
function unsigned(value: number): number[] {
  return value < 128 ? [value] : [128 + (value % 128), ...unsigned(Math.floor(value / 128))];
}

function signed(value: bigint): number[] {
  const low = Number(value & 127n);
  return value >= -64n && value < 64n ? [low] : [128 + low, ...signed(value >> 7n)];
}

function sized(bytes: readonly number[]): number[] {
  return unsigned(bytes.length).concat(bytes);
}

function list(items: readonly (readonly number[])[]): number[] {
  const bytes = unsigned(items.length);
  for (const item of items) for (const byte of item) bytes.push(byte);
  return bytes;
}

function ascii(text: string): number[] {
  return Array.from(text, (character) => character.charCodeAt(0));
}
