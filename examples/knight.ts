// Finds how many squares of an endless board a knight first reaches at each move, by a breadth-first search.
// Run it with: node --import tilework/register examples/knight.ts
import { atomic, createDevice, i32, inOut, input, kernel, sequence, struct } from 'tilework';
import { arrayList, hashMap } from 'tilework/collections';

const Square = struct({ x: i32, y: i32 });
const Moves = hashMap(Square, i32, 2000);
const Squares = arrayList(Square, 2000);

const explore = kernel({ moves: input(Moves), move: i32, found: atomic(Squares) }, (bucket, { moves, move, found }) => {
  'use kernel';
  moves[0].forEachIn(bucket, (reachedAt, { x, y }) => {
    if (reachedAt !== move - 1) return;
    for (let dx = -2; dx <= 2; dx++) {
      for (let dy = -2; dy <= 2; dy++) {
        const square = { x: x + dx, y: y + dy };
        if (Math.abs(dx * dy) === 2 && !moves[0].has(square)) found[0].push(square);
      }
    }
  });
});

// A square may have been found several times. Workers can all set it, since they agree on its value.
const record = kernel({ found: input(Squares), move: i32, moves: atomic(Moves) }, (i, { found, move, moves }) => {
  'use kernel';
  if (i < found[0].length) moves[0].set(found[0].at(i), move);
});

const forget = kernel({ found: inOut(Squares) }, (i, { found }) => {
  'use kernel';
  found[i].clear();
});

const device = await createDevice();
const moves = device.buffer(Moves, [new Map([[{ x: 0, y: 0 }, 0]])]);
const found = device.buffer(Squares, 1);
const counts = Array(11).fill(0);
for (let move = 1; move < counts.length; move++) {
  const args = { moves, move, found };
  await device.run(
    sequence(explore.over(Moves.buckets, args), record.over(Squares.capacity, args), forget.over(1, args)),
  );
}

const [reached] = await moves.read();
for (const [, move] of reached) counts[move]++;
console.log(`new squares at each move: ${counts.join(', ')}`);
console.log(`(2, 2) takes ${reached.get({ x: 2, y: 2 })} moves`);
