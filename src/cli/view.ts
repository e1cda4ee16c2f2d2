/** `tilework view`: plays a scene or a trajectory here, and serves a page that shows it. */

import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import { createDevice } from '../devices/create-device.ts';
import { createSimulation } from '../particles/create-simulation.ts';
import type { Simulation } from '../particles/simulation.ts';
import { type ViewOptions, viewOptions } from '../viewer/options.ts';
import { openPlayer } from '../viewer/play/player.ts';
import type { Reel } from '../viewer/play/reel.ts';
import { simulationReel } from '../viewer/play/simulation-reel.ts';
import { trajectoryReel } from '../viewer/play/trajectory-reel.ts';
import { explain } from './explain.ts';
import { isSceneFile, loadScene } from './load-scene.ts';
import { print } from './output.ts';
import type { DeviceFlags } from './run.ts';
import { serveView } from './view-server.ts';

export interface ViewFlags extends DeviceFlags {
  readonly port?: number;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer' };

export async function view(path: string, { device: kind, threads, precision, port = 0 }: ViewFlags): Promise<void> {
  const title = basename(path);
  if (!isSceneFile(path)) return show(await trajectoryReel(path), { title }, port);
  const [device, file] = await Promise.all([createDevice({ kind, threads, precision }), loadScene(path)]);
  try {
    const options = viewOptions(file.view ?? {}, `${path}: the export \`view\``);
    const start = (): Promise<Simulation> => createSimulation(file.scene, { device });
    await show(await simulationReel(await start(), start), { title, ...options }, port);
  } finally {
    await device.dispose();
  }
}

async function show(reel: Reel, options: ViewOptions, port: number): Promise<void> {
  const player = await openPlayer(reel, options, (error) => {
    const text = explain(error);
    console.error(`error: ${text}`);
    return text;
  });
  try {
    const server = await serveView(player, port);
    try {
      const ended = signalled();
      await print(`Viewing ${options.title} at ${server.url}`);
      if (process.stdout.isTTY) {
        await print('Press Ctrl-C to stop.');
        openBrowser(server.url);
      }
      await ended;
    } finally {
      await server.close();
    }
  } finally {
    await player.close();
  }
}

/** Only the first signal is caught, so a second ends a step that takes too long. */
function signalled(): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      for (const signal of SIGNALS) process.off(signal, end);
      resolve();
    };
    for (const signal of SIGNALS) process.on(signal, end);
  });
}

function openBrowser(url: string): void {
  spawn(OPENERS[process.platform] ?? 'xdg-open', [url], { stdio: 'ignore', detached: true })
    .on('error', () => console.error('No browser could be started: open that address in one.'))
    .unref();
}
