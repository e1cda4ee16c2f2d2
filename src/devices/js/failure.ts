/**
 * Turns what a kernel's function throws into the error that every other device gives. The front end lists the sites
 * at which the kernel can stop, and the JavaScript stack tells which of them it was.
 */

import { KernelError, type Location, locationOf, notOwned, outOfRange } from '../../compiler/diagnostic.ts';
import { type Block, type Instruction, type Site, walk } from '../../compiler/ir.ts';
import { errorIn, type Launch } from '../../program/launch.ts';

/** What a view throws. */
export class BadIndex extends Error {
  readonly fault: 'outOfRange' | 'notOwned';
  /** The parameter's name. A fixed array has none. */
  readonly parameter: string | undefined;
  /** The index, and then the length or the index that is owned. */
  readonly values: readonly [number, number];

  constructor(fault: BadIndex['fault'], parameter: string | undefined, index: number, bound: number) {
    super({ outOfRange, notOwned }[fault](parameter ?? 'an array', index, bound));
    this.fault = fault;
    this.parameter = parameter;
    this.values = [index, bound];
  }
}

type Stop = Extract<Instruction, { site: Site }>;

/** `body` is the kernel's IR. */
export function toKernelError(error: Error, launch: Launch, invocation: number, body: Block): KernelError {
  const { capture, blame } = launch.kernel;
  if (error instanceof KernelError) return error;
  const sites = new Set<Site>();
  walk(body, (instruction) => {
    if ('site' in instruction && couldCause(instruction, error)) sites.add(instruction.site);
  });
  const traced = siteOnStack([...sites], error.stack ?? '');
  const site: Site | undefined = traced ?? [...sites][0];
  const doubt = !traced && new Set([...sites].map(({ location }) => lineAt(location, location.start))).size > 1;
  const failure = errorIn(
    launch,
    invocation,
    site?.location ?? blame ?? locationOf(capture),
    site && error instanceof BadIndex ? site.explain(error.values) : error.message,
    doubt ? 'This code has no source map, so the fault may be at a later line like this one.' : site?.advice,
  );
  return Object.defineProperty(failure, 'cause', { value: error });
}

function couldCause({ kind, site, args }: Stop, error: Error): boolean {
  if (!(error instanceof BadIndex))
    return kind === 'fail' && wordingOf(site.explain(args.map(() => 0))) === wordingOf(error.message);
  if (error.parameter !== undefined) return site.explain(error.values) === error.message;
  if (kind !== 'check') return false;
  // A list's length is loaded.
  return args[1].kind === 'constant' ? args[1].value === error.values[1] : args[1].kind === 'load';
}

/** A message without its numbers. */
function wordingOf(message: string): string {
  return message.replace(/-?(\d[\d.]*(e[+-]\d+)?|Infinity)|NaN|true|false/g, '');
}

/** The site at the innermost frame that has one. Of several on that line, it is the narrowest around the column. */
function siteOnStack(sites: readonly Site[], stack: string): Site | undefined {
  for (const [, file, line, column] of stack.matchAll(/([^/\\(@ \n]+?)(?:\?[^:\n]*)?:(\d+):(\d+)\)?$/gm)) {
    const near = sites.flatMap((site) => {
      const { capture, start, end } = site.location;
      const isHere = encodeURI(capture.file).endsWith(file) || capture.file.endsWith(file);
      if (!isHere || +line < lineAt(site.location, start) || +line > lineAt(site.location, end)) return [];
      const lines = capture.source.split('\n').slice(0, +line - capture.line);
      const offset = lines.reduce((sum, text) => sum + text.length + 1, +column - 1);
      return [{ site, gap: Math.max(0, start - offset, offset - end), width: end - start }];
    });
    if (near.length > 0) return near.sort((a, b) => a.gap - b.gap || a.width - b.width)[0].site;
  }
  return undefined;
}

function lineAt({ capture }: Location, offset: number): number {
  return capture.line + capture.source.slice(0, offset).split('\n').length - 1;
}
