/** A kernel that is bound by memory, beside a hand-written loop and a plain copy that moves as many bytes. */

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { createDevice, repeat } from 'tilework';
import { contest, type Entrants, figure, target, timed } from '../contest.ts';
import { Body, drift as driftKernel } from '../programs/kernels.ts';
import { type Settings, THREADS } from '../settings.ts';

/** A pass reads a position and a velocity, and writes the position. */
const BYTES_A_BODY = 36;
const PASSES = 10;
/** Exact in f32, so that every entrant must give the same bits. */
const DT = 1 / 64;
const [LOOP, COPY] = ['typed-array loop', `memory copy, ${THREADS} threads`];

const COPIER = `
  const { parentPort, workerData: bytes } = require('node:worker_threads');
  const [from, to] = [new Uint8Array(bytes).fill(1), new Uint8Array(bytes).fill(2)];
  parentPort.on('message', (passes) => {
    for (let pass = 0; pass < passes; pass++) to.set(from);
    parentPort.postMessage(passes);
  });`;

export async function drift({ kinds, rounds, quick }: Settings): Promise<void> {
  const count = quick ? 100_000 : 10_000_000;
  const velocity = new Float32Array(3 * count).map((_, k) => k % 1000);
  const position = new Float32Array(3 * count);
  /** The first pass of a turn only warms up. */
  const turn = async (run: (passes: number) => unknown): Promise<number> => {
    await run(1);
    return (await timed(() => run(PASSES))) / PASSES;
  };
  const entrants: Entrants = {
    [LOOP]: () => {
      position.fill(0);
      return turn((passes) => {
        for (let pass = 0; pass < passes; pass++) driftByHand(position, velocity, DT);
      });
    },
    [COPY]: async () => {
      // A byte that is copied is moved twice: in and out.
      const workerData = (BYTES_A_BODY * count) / 2 / THREADS;
      const workers = Array.from(
        { length: THREADS },
        () => new Worker(COPIER, { eval: true, execArgv: [], workerData }),
      );
      const seconds = await turn((passes) => {
        for (const worker of workers) worker.postMessage(passes);
        return Promise.all(workers.map((worker) => once(worker, 'message')));
      });
      await Promise.all(workers.map((worker) => worker.terminate()));
      return seconds;
    },
  };
  for (const kind of kinds) {
    entrants[kind] = async () => {
      const device = await createDevice({ kind, threads: THREADS });
      const bodies = device.buffer(Body, count);
      await bodies.field('velocity').write(velocity);
      const seconds = await turn((passes) => device.run(repeat(passes, driftKernel.over(count, { bodies, dt: DT }))));
      const found = await bodies.field('position').read();
      await device.dispose();
      if (position.some((x, k) => x !== found[k])) throw new Error("its positions differ from the loop's");
      return seconds;
    };
  }
  const show = (seconds: number): string =>
    `${figure(seconds * 1000)} ms${figure((BYTES_A_BODY * count) / seconds / 1e9)} GB/s`;
  const best = await contest(`Drift, ${count.toLocaleString('en')} bodies`, entrants, rounds, show);
  console.log('  Either of its two targets is enough for a device.');
  for (const kind of kinds) {
    target(`${kind} / loop`, best(LOOP) / best(kind), 'x', { least: 2 });
    target(`${kind} / copy`, best(COPY) / best(kind), 'x', { least: 0.8 });
  }
}

function driftByHand(position: Float32Array, velocity: Float32Array, dt: number): void {
  for (let k = 0; k < position.length; k++) position[k] += velocity[k] * dt;
}
