/** Errors that point at a span of the user's source. */

import type { Capture } from '../capture/captured.ts';

export interface Location {
  readonly capture: Capture;
  /** Offsets into the capture's source. */
  readonly start: number;
  readonly end: number;
}

/** A kernel that was refused, or that stopped while running. */
export class KernelError extends Error {
  override readonly name = 'KernelError';
  readonly file: string;
  readonly line: number;
  /** The cause alone, without the position and the excerpt. */
  readonly reason: string;

  constructor(location: Location, reason: string, advice?: string) {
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
    super([...lines, ...(advice ? [`   ${advice}`] : [])].join('\n'));
    this.file = capture.file;
    this.line = line;
    this.reason = reason;
  }
}

export function sourceAt({ capture, start, end }: Location): string {
  return capture.source.slice(start, end).replace(/\s+/g, ' ');
}

/** Whether a function is the package's own. An error inside one is shown at the user's call of it. */
export function isLibrary(capture: Capture): boolean {
  return capture.file.startsWith('tilework/src/');
}

export function outOfRange(name: string, index: number, length: number): string {
  return `index ${index} is out of range for ${name}, which has length ${length}`;
}

export function notOwned(name: string, index: number, own: number): string {
  return `cannot use element ${index} of ${name}: this invocation owns only element ${own}`;
}

export const UNCAPTURED_ADVICE =
  "Run the script as `node --import tilework/register main.ts`, or add the plugin from 'tilework/plugin' to your bundler.";
