/** Errors that point at a span of the user's source. */

import { type Capture, OWN_FOLDER } from '../capture/captured.ts';

export interface Location {
  readonly capture: Capture;
  /** Offsets into the capture's source. */
  readonly start: number;
  readonly end: number;
}

/** What an error needs of a location, which a function with no capture can also give. */
type Place = Omit<Location, 'capture'> & { readonly capture: Pick<Capture, 'file' | 'line' | 'source'> };

/** A kernel that was refused, or that stopped while running. */
export class KernelError extends Error {
  override readonly name = 'KernelError';
  readonly file: string;
  readonly line: number;
  /** The cause alone, without the position and the excerpt. */
  readonly reason: string;

  constructor(location: Place, reason: string, advice?: string) {
    const { capture, start, end } = location;
    const before = capture.source.slice(0, start).split('\n');
    const line = capture.line + before.length - 1;
    const indent = before[before.length - 1];
    const text = capture.source.split('\n')[before.length - 1];
    const carets = '^'.repeat(Math.max(1, Math.min(end - start, text.length - indent.length)));
    const lines = [
      `${capture.file}:${line}:${indent.length + 1}: ${reason}`,
      `   ${line} | ${text}`,
      `   ${' '.repeat(String(line).length)} | ${indent.replace(/[^\t]/g, ' ')}${carets}`,
    ];
    // The package's own kernels keep no source, and only their first line's number.
    const shown = isLibrary(capture) ? [`${capture.file}:${line}: ${reason}`] : lines;
    super([...shown, ...(advice ? [`   ${advice}`] : [])].join('\n'));
    this.file = capture.file;
    this.line = line;
    this.reason = reason;
  }
}

/** The whole of a captured function. */
export function locationOf(capture: Capture): Location {
  const { start, end } = JSON.parse(capture.tree) as Location;
  return { capture, start, end };
}

export function sourceAt({ capture, start, end }: Location): string {
  return capture.source.slice(start, end).replace(/\s+/g, ' ');
}

/** Whether a function is the package's own. An error inside one is shown at the user's call of it. */
export function isLibrary(capture: Pick<Capture, 'file'>): boolean {
  return capture.file.startsWith(OWN_FOLDER);
}

export function outOfRange(name: string, index: number, length: number): string {
  return `index ${index} is out of range for ${name}, which has length ${length}`;
}

export function notOwned(name: string, index: number, own: number): string {
  return `cannot use element ${index} of ${name}: this invocation owns only element ${own}`;
}

export const UNCAPTURED_ADVICE =
  "Run the script as `node --import tilework/register main.ts`, or add the plugin from 'tilework/plugin' to your bundler.";

/** The refusal of a function that has no capture. Its place is the call of `maker`, which only the stack knows. */
export function uncaptured(
  fn: (...args: never) => unknown,
  maker: (...args: never) => unknown,
  subject: string,
): KernelError {
  const trace = { stack: '' };
  Error.captureStackTrace?.(trace, maker);
  const [, file = 'unknown file', line = 0] =
    /(?:at (?:[^/\n]*? \()?|@)(?:file:\/\/)?(.+):(\d+):\d+\)?$/m.exec(trace.stack) ?? [];
  const [source] = String(fn).split(/[\r\n]/, 1);
  return new KernelError(
    { capture: { file, line: Number(line), source }, start: 0, end: source.length },
    `${subject} was not captured`,
    `Start its body with 'use kernel'. If it has that line, the build step did not see its file. ${UNCAPTURED_ADVICE}`,
  );
}
