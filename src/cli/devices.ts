/** `tilework devices`: what each kind of device would run on here, or why it cannot run. */

import { listDevices } from '../devices/create-device.ts';
import { print } from './output.ts';

export async function showDevices(): Promise<void> {
  for (const { kind, available, detail } of await listDevices())
    await print(`${kind.padEnd(8)}${(available ? 'available' : 'unavailable').padEnd(13)}${detail}`);
}
