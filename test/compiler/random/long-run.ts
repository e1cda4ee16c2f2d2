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
let [done, failures] = [0, 0];
while (done < count) {
  const device = await createDevice({ kind: values.device as DeviceKind, threads: 1 });
  for (const end = Math.min(count, done + BATCH); done < end; done++) {
    await compare(device, from + done).catch((error) => {
      failures++;
      console.error(error.message);
    });
  }
  await device.dispose();
  console.log(`${done} kernels from seed ${from} on ${device.kind}, ${failures} failed`);
}
process.exitCode = failures > 0 ? 1 : 0;
