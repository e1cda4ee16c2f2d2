// Prints the seconds that a new process takes to compile its first kernel, on the device that its argument names.
import { createDevice, type DeviceKind } from 'tilework';
import { timed } from '../contest.ts';
import { Body, drift } from './kernels.ts';

const device = await createDevice({ kind: process.argv[2] as DeviceKind, threads: Number(process.argv[3]) });
const program = drift.over(1000, { bodies: device.buffer(Body, 1000), dt: 0.01 });
console.log(await timed(() => device.compile(program)));
