/** What collections have in common: a count of the room in use, and the errors about it. */

/** In a thrown message, a collection stands for its name: `cells[7].members on tile 2`. */
export interface Named {
  toString(): string;
}

export function outOfRoom(self: Named, capacity: number, needed: number): never {
  'use kernel';
  throw new Error(`${self} is full: it has room for ${capacity}, and needs at least ${needed}`);
}

export function checkedIndex(self: Named, index: number, length: number): number {
  'use kernel';
  if (!(index >= 0 && index < length && (index | 0) === index))
    throw new Error(`index ${index} is out of range for ${self}, which holds ${length}`);
  return index;
}

/** Gives a kernel function that throws if settling has found too little room. */
export function reporterOf(capacity: number): (self: Named & { readonly needed: number }) => void {
  return (self) => {
    'use kernel';
    if (self.needed > 0) outOfRoom(self, capacity, self.needed);
  };
}

export function countOf(self: { readonly used: number }): number {
  'use kernel';
  return self.used;
}

/** On the host: as with an array, a loop over these sees the changes that it makes. */
export function* itemsOf<Self extends { readonly used: number }>(
  self: Self,
  at: (self: Self, index: number) => unknown,
): Iterable<unknown> {
  for (let index = 0; index < self.used; index++) yield at(self, index);
}
