/** `tilework run`: steps a scene to its end, with reports and trajectory frames on the way. */

import type { Precision } from '../data/schema.ts';
import { createDevice, type DeviceOptions } from '../devices/create-device.ts';
import { createSimulation } from '../particles/create-simulation.ts';
import type { Scene } from '../particles/scene.ts';
import type { Simulation } from '../particles/simulation.ts';
import { loadScene } from './load-scene.ts';
import { reserveOutput } from './output.ts';
import { Pacer } from './pacer.ts';
import { Progress } from './progress.ts';
import { openRecorder } from './recorder.ts';
import { JSON_LINES, type Report, TABLE } from './report.ts';

export interface DeviceFlags {
  readonly device?: DeviceOptions['kind'];
  readonly threads?: number;
  readonly precision: Precision;
}

export interface RunOptions extends DeviceFlags {
  readonly steps?: number;
  readonly json?: boolean;
}

export async function run(path: string, options: RunOptions): Promise<void> {
  const { device: kind, threads, precision, json } = options;
  if (json) reserveOutput();
  const [device, { scene }] = await Promise.all([createDevice({ kind, threads, precision }), loadScene(path)]);
  try {
    const last = options.steps ?? scene.steps;
    if (last === undefined) throw new Error(`${path} does not say when to stop: give it \`steps\`, or pass --steps`);
    await play(await createSimulation(scene, { device }), scene, last, json ? JSON_LINES : TABLE);
  } finally {
    await device.dispose();
  }
}

async function play(simulation: Simulation, scene: Scene, last: number, report: Report): Promise<void> {
  const { reportEvery = Infinity, trajectory, timestep } = scene;
  const frameEvery = trajectory?.every ?? Infinity;
  // Only now is the scene known to work, and an earlier run's trajectory safe to replace.
  const recorder = trajectory && (await openRecorder(trajectory, await simulation.frame()));
  const pacer = new Pacer(simulation);
  const progress = new Progress(last);
  try {
    for (;;) {
      const { step } = pacer;
      if (step % frameEvery === 0) await recorder?.write(await simulation.frame(), { step, time: step * timestep });
      if (step % reportEvery === 0 || step === last) {
        const observation = await simulation.observe();
        progress.hide();
        if (step === 0) await report.begin(simulation.device, observation);
        await report.observe(observation);
      }
      if (step === last) break;
      progress.show(step);
      const next = (every: number): number => step - (step % every) + every;
      await pacer.advance(Math.min(last, next(reportEvery), next(frameEvery)));
    }
  } finally {
    progress.hide();
    await recorder?.close();
  }
  const { kind: device, threads } = simulation.device;
  const stateHash = await simulation.stateHash();
  await report.end({ device, threads, ranks: 1, steps: last, loopSeconds: pacer.seconds, stateHash }, simulation.count);
}
