/**
 * The backend that builds C. The host loads each library, and sends the workers the address of its function.
 * What it loads is a private copy of bytes that it has checked, so no later change to the cache can reach a run.
 */

import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { LibraryHandle } from 'koffi';
import { Builder } from '../../../compiler/builder.ts';
import { emitC } from '../../../compiler/emit/c.ts';
import { lanesOf } from '../../../compiler/emit/c-target.ts';
import type { Block } from '../../../compiler/ir.ts';
import type { Engine } from '../../engine.ts';
import type { NativeBackend } from '../native.ts';
import { CodeCache } from './code-cache.node.ts';
import { findCompiler } from './compiler.node.ts';

const SET_NAMES = { avx512: 'AVX-512', avx2: 'AVX2', sse4: 'SSE4.1', neon: 'NEON', plain: 'generic vectors' };

const engines = new Set<WeakRef<Engine>>();
const collected = new FinalizationRegistry<WeakRef<Engine>>((engine) => engines.delete(engine));
process.once('exit', () => {
  for (const engine of engines) void engine.deref()?.dispose();
});

/** Rejects with the reason unless a trial kernel builds and loads. After the first time, that comes from the cache. */
export async function openBackend(load: (path: string) => LibraryHandle): Promise<NativeBackend> {
  if (process.platform === 'win32') throw new Error('it does not run on Windows, except under WSL');
  const cache = new CodeCache();
  const compiler = await findCompiler();
  const { target } = compiler;
  const lanes = lanesOf(target);
  // koffi unloads a library that nothing refers to.
  const libraries: LibraryHandle[] = [];
  const backend: NativeBackend = {
    kind: 'native',
    lanes,
    fuses: target.fuses,
    detail: `${compiler.name}, ${lanes} lanes (${SET_NAMES[target.set]})`,
    emit: (body) => emitC(body, target),
    async build(text) {
      const bytes = await cache.fetch(`${compiler.identity}\n${text}`, () =>
        withTemporaryFile((path) => compiler.build(text, path).then(() => readFile(path))),
      );
      const library = await withTemporaryFile((path) => writeFile(path, bytes).then(() => load(path)));
      libraries.push(library);
      return { kind: 'native', address: library.symbol('run') as bigint };
    },
    pause: () => setTimeout(1),
    stopAtExit(engine) {
      const reference = new WeakRef(engine);
      engines.add(reference);
      collected.register(engine, reference);
      return engine;
    },
  };
  await backend.build(backend.emit(trialKernel(lanes)));
  return backend;
}

async function withTemporaryFile<T>(use: (path: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'tilework-'));
  try {
    return await use(join(folder, 'kernel.so'));
  } finally {
    // NFS will not remove a folder while a file from it is loaded.
    await rm(folder, { recursive: true }).catch(() => {});
  }
}

/** It is never run. It has each family of builtins that a compiler might lack. */
function trialKernel(lanes: number): Block {
  const builder = new Builder();
  const place = [builder.emit({ kind: 'parameter', name: 'arguments' }, { type: 'i32' }), builder.constant('i32', 0)];
  const x = builder.emit({ kind: 'load', storage: 'f32', stability: 'changing' }, { type: 'f32', lanes, args: place });
  const negative = builder.operation('less', x, 0);
  const wide = builder.operation('select', negative, 1, builder.toDouble(builder.operation('multiplyAdd', x, x, x)));
  builder.if(builder.any(builder.operation('or', negative, builder.operation('less', wide, 2))), () =>
    builder.emit({ kind: 'exit', status: 1 }),
  );
  return builder.finish();
}
