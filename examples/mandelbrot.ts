// Draws the Mandelbrot set in the terminal, and measures its area.
// Run it with: node --import tilework/register examples/mandelbrot.ts
import { createDevice, i32, kernel, output, real, vec2 } from 'tilework';

const [width, height] = [1200, 1000];
const pixel = 0.0025;
const limit = 500;

function escapeTime(cx: number, cy: number, limit: number): number {
  'use kernel';
  let [x, y] = [0, 0];
  for (let step = 0; step < limit; step++) {
    if (x * x + y * y > 4) return step;
    [x, y] = [x * x - y * y + cx, 2 * x * y + cy];
  }
  return limit;
}

const mandelbrot = kernel(
  { times: output(i32), corner: vec2, pixel: real, limit: i32 },
  ({ x, y }, { times, corner, pixel, limit }) => {
    'use kernel';
    times[y * width + x] = escapeTime(corner.x + x * pixel, corner.y + y * pixel, limit);
  },
);

const device = await createDevice();
const times = device.buffer(i32, width * height);
await device.run(mandelbrot.over([width, height], { times, corner: vec2(-2.25, -1.25), pixel, limit }));

const image = await times.read();
for (let y = 20; y < height; y += 40) {
  const row = image.subarray(y * width, (y + 1) * width).filter((_, x) => x % 16 === 0);
  console.log(
    Array.from(row, (time) => (time === limit ? '@' : '   .:-=+*#'[Math.floor(Math.log2(time + 1))])).join(''),
  );
}
const inside = image.filter((time) => time === limit).length;
console.log(`area ${(inside * pixel ** 2).toFixed(3)}`);
