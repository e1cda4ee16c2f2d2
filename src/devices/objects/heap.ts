/** A device's *object heap* is one buffer of words that holds every device state. The host edits a copy of it. */

import type { Store } from '../../data/buffer.ts';
import { LARGEST_LIST_ENTRY } from '../../data/schema.ts';

export interface Block {
  readonly at: number;
  readonly words: number;
}

/** Edits this near to each other go up in one write. */
const LONGEST_GAP = 256;

export class ObjectHeap {
  /** The first words stay zero: an empty list points there, and a lane that is switched off may read its first entry. */
  private end = 2 * LARGEST_LIST_ENTRY;
  private words = new Uint32Array();
  private store: Store | undefined;
  private edits: Block[] = [];
  /** Where the free blocks of each size start. */
  private readonly vacant = new Map<number, number[]>();
  private readonly createStore: (words: number) => Store;

  constructor(createStore: (words: number) => Store) {
    this.createStore = createStore;
  }

  /** Sizes are powers of two, so that a list can grow in place and a freed block is soon wanted again. */
  allocate(wanted: number): Block {
    const words = 2 ** Math.ceil(Math.log2(wanted));
    const reused = this.vacant.get(words)?.pop();
    if (reused !== undefined) return { at: reused, words };
    this.cover(this.end + words);
    this.end += words;
    return { at: this.end - words, words };
  }

  free({ at, words }: Block): void {
    const vacant = this.vacant.get(words) ?? [];
    vacant.push(at);
    this.vacant.set(words, vacant);
  }

  write(at: number, words: Int32Array): void {
    this.words.set(words, at);
    this.edits.push({ at, words: words.length });
  }

  /** Queues the edits, and gives the buffer that a run must use if it is queued next. */
  flush(): Store {
    this.cover(this.end);
    if (this.store?.lengths[0] !== this.words.length) {
      const larger = this.createStore(this.words.length);
      this.store?.dispose();
      this.store = larger;
      this.edits = [{ at: 0, words: this.end }];
    }
    const { store } = this;
    const edits = this.edits.splice(0).sort((a, b) => a.at - b.at);
    for (let k = 0; k < edits.length; ) {
      const { at } = edits[k];
      let end = at;
      for (; k < edits.length && edits[k].at <= end + LONGEST_GAP; k++)
        end = Math.max(end, edits[k].at + edits[k].words);
      // Only a lost device fails here, and the run says so.
      store.write(0, at, new Map([[store.layout.columns[0], this.words.slice(at, end)]])).catch(() => {});
    }
    return store;
  }

  private cover(end: number): void {
    if (end <= this.words.length) return;
    const { words } = this;
    this.words = new Uint32Array(2 * end);
    this.words.set(words);
  }
}
