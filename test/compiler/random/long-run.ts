/** The long mode: `npm run fuzz -- --device native --from 5000 --count 1000`. */
import { parseArgs } from 'node:util';
import { createDevice, type DeviceKind } from 'tilework';
import { compare } from './compare.ts';

/** A device keeps all the code that it has built, so each batch gets a new one. */
const BATCH = 250;

const { values } = parseArgs({
  options: {
    device: { type: 'string', default: 'wasm' },
    from: { type: 'string', default: '0' },
    count: { type: 'string', default: '20000' },
  },
});
const [from, count] = [Number(values.from), Number(values.count)];
let [started, done, failures] = [0, 0, 0];

async function runBatches() {
  while (started < count) {
    const device = await createDevice({ kind: values.device as DeviceKind, threads: 1 });
    for (let k = 0; k < BATCH && started < count; k++) {
      await compare(device, from + started++).catch((error) => {
        failures++;
        console.error(error.message);
      });
      if (++done % 100 === 0 || done === count) console.log(`${done} kernels on ${device.kind}, ${failures} failed`);
    }
    await device.dispose();
  }
}

// One device compiles while the other waits for its worker.
await Promise.all([runBatches(), runBatches()]);
process.exitCode = failures > 0 ? 1 : 0;
