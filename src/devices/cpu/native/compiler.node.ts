/** The system's C compiler: the command in `CC`, or else the first of `cc`, `gcc` and `clang` that is on the PATH. */

import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { C_MEANING_FLAGS } from '../../../compiler/emit/c.ts';
import type { CTarget, InstructionSet } from '../../../compiler/emit/c-target.ts';

export interface Compiler {
  /** Such as `gcc 12.2.0`. */
  readonly name: string;
  readonly target: CTarget;
  /** Differs between two compilers, sets of flags or kinds of CPU. */
  readonly identity: string;
  /** Writes a shared library. */
  build(text: string, path: string): Promise<void>;
}

/** The macros that each instruction set needs, the widest set first. */
const SET_MACROS: readonly [InstructionSet, ...string[]][] = [
  ['avx512', '__AVX512F__', '__AVX512DQ__', '__AVX512BW__', '__AVX512VL__', '__AVX512CD__'],
  ['avx2', '__AVX2__'],
  ['sse4', '__SSE4_1__', '__x86_64__'],
  ['neon', '__ARM_NEON', '__aarch64__'],
];

const FLAGS = [
  '-O2',
  '-fPIC',
  '-pipe',
  '-w',
  '-fno-stack-protector',
  '-fno-asynchronous-unwind-tables',
  ...C_MEANING_FLAGS,
  // Every 64-bit ARM has NEON, and not every compiler for one takes -march=native.
  ...(process.arch === 'x64' ? ['-march=native', '-mprefer-vector-width=512'] : []),
];

/** Node has the C library already. Each segment of a library takes one of the 65,530 mappings that Linux allows. */
const LINK_FLAGS = [
  '-shared',
  '-s',
  ...(process.platform === 'linux' ? ['-nostdlib', '-Wl,-z,noseparate-code,-z,norelro'] : []),
];

let freeCores = availableParallelism();
const waiting: (() => void)[] = [];

/** One run of the preprocessor tells the compiler's version and what it makes of this CPU. */
export async function findCompiler(): Promise<Compiler> {
  const named = process.env.CC?.trim();
  for (const command of named ? [named] : ['cc', 'gcc', 'clang']) {
    try {
      return describeCompiler(command, await run(command, ['-dM', '-E'], ''));
    } catch (error) {
      if (((error as Error).cause as NodeJS.ErrnoException | undefined)?.code !== 'ENOENT') throw error;
    }
  }
  throw new Error(
    named
      ? `CC is '${named}', and there is no such program`
      : 'no C compiler is on the PATH: install gcc or clang, or name one in CC',
  );
}

function describeCompiler(command: string, definitions: string): Compiler {
  const macros = new Map(
    Array.from(definitions.matchAll(/^#define (\w+) (.*)$/gm), ([, name, value]) => [name, value]),
  );
  if (!macros.has('__GNUC__')) throw new Error(`'${command}' is neither gcc nor clang`);
  if (macros.get('__FINITE_MATH_ONLY__') === '1' || macros.has('__ASSOCIATIVE_MATH__'))
    throw new Error(`'${command}' uses fast math, which would change what kernels mean`);
  const clang = Number(macros.get('__clang_major__') ?? 0);
  const version = clang
    ? ['__clang_major__', '__clang_minor__', '__clang_patchlevel__']
    : ['__GNUC__', '__GNUC_MINOR__', '__GNUC_PATCHLEVEL__'];
  const [set] = SET_MACROS.find(([, ...needed]) => needed.every((macro) => macros.has(macro))) ?? ['plain'];
  return {
    name: `${clang ? 'clang' : 'gcc'} ${version.map((macro) => macros.get(macro)).join('.')}`,
    target: { set, clang, fuses: macros.has('__FMA__') || set === 'avx512' || set === 'neon' },
    identity: [command, ...FLAGS, ...LINK_FLAGS, ...definitions.split('\n').sort()].join('\n'),
    build: (text, path) => onFreeCore(() => run(command, [...LINK_FLAGS, '-o', path], text)),
  };
}

async function onFreeCore(work: () => Promise<unknown>): Promise<void> {
  if (--freeCores < 0) await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    await work();
  } finally {
    freeCores++;
    waiting.shift()?.();
  }
}

/** Gives the compiler C text, and gives back what it prints. */
function run(command: string, flags: readonly string[], text: string): Promise<string> {
  const [program, ...own] = command.split(/\s+/);
  return new Promise((resolve, reject) => {
    const child = execFile(program, [...own, ...FLAGS, ...flags, '-xc', '-'], (cause, output, errors) => {
      if (!cause) return resolve(output);
      const lines = errors.trim().split('\n');
      const complaint = lines.find((line) => /error/i.test(line)) ?? lines[0];
      reject(
        new Error(`'${command}' failed: ${complaint || `it ended with ${cause.signal ?? cause.code}`}`, { cause }),
      );
    });
    // A compiler that ends without reading its input has its own error to give.
    child.stdin?.on('error', () => {}).end(text);
  });
}
