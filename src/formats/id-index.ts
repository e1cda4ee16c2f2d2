/**
 * An *id index* finds the row that has a given id. It is a hash table in a typed array, because a `Map` takes several
 * times the memory and holds at most 2^24 entries.
 */

export class IdIndex {
  readonly #ids: Int32Array;
  /** A row plus one, or 0 where the slot is free. At most half are taken. */
  readonly #slots: Int32Array;
  readonly #shift: number;

  /** Has room for every row of `ids`, and starts with the first `filled`. */
  constructor(ids: Int32Array, filled: number) {
    const bits = 33 - Math.clz32(ids.length);
    this.#ids = ids;
    this.#slots = new Int32Array(2 ** bits);
    this.#shift = 32 - bits;
    for (let row = 0; row < filled; row++) this.add(row);
  }

  /** False if another row has this row's id. */
  add(row: number): boolean {
    const slot = this.#slotOf(this.#ids[row]);
    if (this.#slots[slot] !== 0) return false;
    this.#slots[slot] = row + 1;
    return true;
  }

  /** The row, or -1 if there is none. */
  rowOf(id: number): number {
    return this.#slots[this.#slotOf(id)] - 1;
  }

  #slotOf(id: number): number {
    const slots = this.#slots;
    let slot = Math.imul(id, 0x9e3779b1) >>> this.#shift;
    while (slots[slot] !== 0 && this.#ids[slots[slot] - 1] !== id) slot = (slot + 1) & (slots.length - 1);
    return slot;
  }
}
