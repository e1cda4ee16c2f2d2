// Heat spreads from one hot cell across an insulated plate.
// Run it with: node --import tilework/register examples/heat.ts
import { createDevice, input, kernel, output, real, repeat, sequence } from 'tilework';

const size = 257;
const middle = (size - 1) / 2;
const steps = 500;

const diffuse = kernel(
  { before: input(real), after: output(real), rate: real },
  ({ x, y }, { before, after, rate }) => {
    'use kernel';
    const cell = y * size + x;
    const here = before[cell];
    // No heat crosses an edge, as if the cell beyond it were just as hot.
    const left = x > 0 ? before[cell - 1] : here;
    const right = x < size - 1 ? before[cell + 1] : here;
    const above = y > 0 ? before[cell - size] : here;
    const below = y < size - 1 ? before[cell + size] : here;
    after[cell] = here + rate * (left + right + above + below - 4 * here);
  },
);

const device = await createDevice();
const plate = device.buffer(real, size * size);
const spare = device.buffer(real, size * size);
await plate.write([1], middle * size + middle);

// A cell reads its neighbours, so each step writes to the other buffer.
const there = diffuse.over([size, size], { before: plate, after: spare, rate: 0.2 });
const back = diffuse.over([size, size], { before: spare, after: plate, rate: 0.2 });
await device.run(repeat(steps / 2, sequence(there, back)));

let total = 0;
let spread = 0;
for (const [cell, heat] of (await plate.read()).entries()) {
  total += heat;
  spread += heat * (((cell % size) - middle) ** 2 + (Math.floor(cell / size) - middle) ** 2);
}
console.log(`After ${steps} steps: total heat ${total.toFixed(3)}, mean squared distance ${spread.toFixed(1)}`);
