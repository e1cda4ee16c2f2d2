/**
 * Built libraries, kept between runs in a folder of the user's own. An *entry* is one file, named by the hash of its
 * key: a checksum of the key's hash and the library, and then the library. Entries come into place by a rename, so
 * any number of processes can share the folder. The cache only saves time, so whatever goes wrong in it is a miss.
 */

import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

const MOST_BYTES = 64 * 2 ** 20;
const CHECKSUM_BYTES = 32;

/** Entries are spread over shelves by their first digit, so that a write has only one shelf to look through. */
const SHELVES = 16;

export class CodeCache {
  /** Undefined if there is none that is safe to use. */
  private readonly folder: Promise<string | undefined> = openFolder().catch(() => undefined);

  /** The library for a key, which `build` makes if there is no sound entry. */
  async fetch(key: string, build: () => Promise<Buffer>): Promise<Buffer> {
    const folder = await this.folder;
    if (!folder) return build();
    const name = createHash('sha256').update(key).digest('hex');
    const shelf = join(folder, name[0]);
    const kept = await read(shelf, name).catch(() => undefined);
    if (kept) return kept;
    const library = await build();
    await write(shelf, name, library).catch(() => {});
    return library;
  }
}

/** Code that another user could have written is never run. */
async function openFolder(): Promise<string | undefined> {
  const named = process.env.XDG_CACHE_HOME ?? '';
  const base = isAbsolute(named) ? named : join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  const folder = join(base, 'tilework');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const { uid, mode } = await stat(folder);
  return uid === process.getuid?.() && (mode & 0o022) === 0 ? folder : undefined;
}

function checksumOf(name: string, library: Buffer): Buffer {
  return createHash('sha256').update(name).update(library).digest();
}

async function read(shelf: string, name: string): Promise<Buffer | undefined> {
  const path = join(shelf, name);
  const entry = await readFile(path);
  const library = entry.subarray(CHECKSUM_BYTES);
  if (!checksumOf(name, library).equals(entry.subarray(0, CHECKSUM_BYTES))) return undefined;
  const now = new Date();
  await utimes(path, now, now).catch(() => {});
  return library;
}

/** A draft that a killed process leaves behind grows old like any entry, and goes the same way. */
async function write(shelf: string, name: string, library: Buffer): Promise<void> {
  const draft = join(shelf, randomUUID());
  await mkdir(shelf, { recursive: true, mode: 0o700 });
  await writeFile(draft, Buffer.concat([checksumOf(name, library), library]), { mode: 0o600 });
  await rename(draft, join(shelf, name));
  await evict(shelf);
}

/** Removes the entries that have gone unused for longest, until the rest fit. */
async function evict(shelf: string): Promise<void> {
  const paths = (await readdir(shelf)).map((name) => join(shelf, name));
  const found = await Promise.allSettled(paths.map(async (path) => ({ path, stats: await stat(path) })));
  const entries = found.flatMap((entry) => (entry.status === 'fulfilled' ? [entry.value] : []));
  let total = 0;
  for (const { path, stats } of entries.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
    total += stats.size;
    if (total > MOST_BYTES / SHELVES) await rm(path, { force: true });
  }
}
