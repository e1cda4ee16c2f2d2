// Draws a million numbers from the normal distribution, and counts them into bins.
// Run it with: node --import tilework/register examples/histogram.ts
import { atomic, createDevice, input, kernel, output, randomNormal, real, sequence, u32 } from 'tilework';

const count = 1_000_000;
const low = -4;
const width = 0.5;

const draw = kernel({ samples: output(real), seed: u32 }, (i, { samples, seed }) => {
  'use kernel';
  samples[i] = randomNormal(seed, i, 0);
});

const tally = kernel({ samples: input(real), bins: atomic(u32) }, (i, { samples, bins }) => {
  'use kernel';
  const bin = Math.floor((samples[i] - low) / width);
  if (bin >= 0 && bin < bins.length) bins[bin] += 1;
});

const device = await createDevice();
const samples = device.buffer(real, count);
const bins = device.buffer(u32, 16);
await device.run(sequence(draw.over(count, { samples, seed: 1 }), tally.over(count, { samples, bins })));

for (const [bin, hits] of (await bins.read()).entries()) {
  const bar = '#'.repeat(Math.round((300 * hits) / count));
  console.log(`${(low + bin * width).toFixed(1).padStart(4)} ${hits.toFixed().padStart(7)} ${bar}`);
}
