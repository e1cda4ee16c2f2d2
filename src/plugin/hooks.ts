/**
 * The *hooks* are the loader's two steps in Node's module loading. Each does its own work at once and hands on what
 * the next hook returns, so the same two serve `registerHooks`, which is synchronous, and `register`, which is not.
 */
import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import remapping from '@jridgewell/remapping';
import { DIRECTIVE } from '../capture/directive.ts';
import { shownPath } from './shown-path.ts';
import { stripTypes } from './strip-types.ts';

interface Context {
  readonly parentURL?: string;
  readonly format?: string | null;
}

interface Loaded {
  readonly format: string;
  readonly source: string;
  readonly shortCircuit: true;
}

type Next<Result> = (target: string, context: Context) => Result;

/** This package's own modules are captured when it is built. */
const OWN_MODULES = new URL('..', import.meta.url).href;
const TYPESCRIPT = /\.m?ts$/;
/** So that a scene runs alike with and without a kernel of its own, wherever it lies. */
const IMPORTS_TILEWORK = /^(import\b|\}).*\bfrom ['"]tilework[/'"]/m;
const JAVASCRIPT = /\.[cm]?js$/;

export function resolve<Result>(specifier: string, context: Context, next: Next<Result>): Result {
  const { parentURL } = context;
  if (!parentURL?.startsWith('file:') || parentURL.startsWith(OWN_MODULES)) return next(specifier, context);
  if (/^tilework(\/|$)/.test(specifier)) return next(specifier, { ...context, parentURL: tileworkFor(parentURL) });
  return next(/^\.\.?(\/|$)/.test(specifier) ? complete(specifier, parentURL) : specifier, context);
}

export function load<Result>(url: string, context: Context, next: Next<Result>): Result | Loaded {
  if (!url.startsWith('file:') || url.startsWith(OWN_MODULES)) return next(url, context);
  const path = fileURLToPath(url);
  if (!TYPESCRIPT.test(path) && !JAVASCRIPT.test(path)) return next(url, context);

  const file = shownPath(path);
  const text = readFileSync(path, 'utf8');
  const captured = text.includes(DIRECTIVE) ? loadTransform().captureKernels({ file, text }) : undefined;
  const source = pathToFileURL(path).href;
  if (TYPESCRIPT.test(path)) {
    const stripped = stripTypes({ file, text: captured?.code ?? text });
    const maps = [stripped.sourceMap, ...(captured ? [captured.sourceMap(source)] : [])];
    const { version, names, mappings, sourcesContent } = remapping(maps, () => null);
    // Whatever package.json says: `npm init` writes "type": "commonjs", and a scene there still uses `import`.
    return loaded('module', stripped.code, { version, names, mappings, sourcesContent, sources: [source] });
  }
  if (!captured) return next(url, IMPORTS_TILEWORK.test(text) ? { ...context, format: 'module' } : context);
  const format = captured.hasModuleSyntax ? 'module' : (context.format ?? 'commonjs');
  return loaded(format, captured.code, JSON.parse(captured.sourceMap(source)));
}

/** The parser is half of the loader's start-up, and a scene with only built-in forces never needs it. */
function loadTransform(): typeof import('../capture/transform.ts') {
  return createRequire(import.meta.url)('../capture/transform.js');
}

function loaded(format: string, code: string, sourceMap: object): Loaded {
  const encoded = Buffer.from(JSON.stringify(sourceMap)).toString('base64');
  const source = `${code}\n//# sourceMappingURL=data:application/json;base64,${encoded}\n`;
  return { format, source, shortCircuit: true };
}

/** A file inside the copy of this package that `parentURL` should use: the one installed for it, or else this one. */
function tileworkFor(parentURL: string): string {
  try {
    return pathToFileURL(createRequire(parentURL).resolve('tilework/package.json')).href;
  } catch {
    return import.meta.url;
  }
}

/** Finds the file behind the ways in which TypeScript lets one write a relative import. A file named exactly wins. */
function complete(specifier: string, parentURL: string): string {
  const candidates = [specifier, specifier.replace(/\.(m?)js$/, '.$1ts'), `${specifier}.ts`];
  if (TYPESCRIPT.test(new URL(parentURL).pathname)) {
    const folder = specifier.replace(/\/$/, '');
    candidates.push(`${specifier}.js`, `${folder}/index.ts`, `${folder}/index.js`);
  }
  const isFile = (candidate: string): boolean =>
    statSync(new URL(candidate, parentURL), { throwIfNoEntry: false })?.isFile() ?? false;
  return candidates.find(isFile) ?? specifier;
}
