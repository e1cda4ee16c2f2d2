export const range = (length, value = (k) => k) => Array.from({ length }, (_, k) => value(k));

/** Each tile's array, as a plain one. */
export const readTiles = (buffer) =>
  Promise.all(buffer.lengths.map(async (_, k) => [...(await buffer.tile(k).read())]));
