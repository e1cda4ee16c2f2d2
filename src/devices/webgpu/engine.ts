/** The engine of the `webgpu` device. */

import type { Layout } from '../../data/layout.ts';
import { schemaName } from '../../data/schema.ts';
import { isWritten } from '../../program/launch.ts';
import { buffersOf, type Step } from '../../program/steps.ts';
import type { Allocation, Engine } from '../engine.ts';
import type { Link } from './link.ts';
import { GpuMirrors } from './mirrors.ts';
import { holdsF64, NO_F64 } from './pipelines.ts';
import { Runner } from './runner.ts';
import { GpuSegments } from './segments.ts';
import { SCRATCH_COPIES } from './task.ts';

export class GpuEngine implements Engine {
  readonly kind = 'webgpu';
  readonly precision = 'mixed';
  readonly threads = 1;
  readonly lanes = 1;
  readonly scratchCopies: number = SCRATCH_COPIES;
  readonly gpuDevice: GPUDevice;
  readonly mirrors: GpuMirrors;
  private readonly link: Link;
  private readonly runner: Runner;

  constructor(link: Link) {
    this.link = link;
    this.gpuDevice = link.device;
    this.runner = new Runner(link);
    this.mirrors = new GpuMirrors(link, this.runner);
  }

  allocate(layout: Layout, lengths: readonly number[]): Allocation {
    if (holdsF64(layout))
      throw new TypeError(
        `cannot make a buffer of ${schemaName(layout.root.schema)}: ${NO_F64}. Use real, or a CPU device.`,
      );
    return new GpuSegments(this.link, layout, lengths);
  }

  prepare(steps: readonly Step[]): Promise<void> {
    return this.runner.prepare(steps);
  }

  async run(steps: readonly Step[], signal?: AbortSignal): Promise<void> {
    try {
      await this.runner.run(steps, signal);
    } finally {
      await this.mirrors.refresh(
        buffersOf(steps)
          .filter(isWritten)
          .map(({ store }) => store),
      );
    }
  }

  async dispose(): Promise<void> {
    this.link.close();
  }
}
