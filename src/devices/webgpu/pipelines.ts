/** Compiles each kernel once for a GPU. Kernels that come out as the same text share their pipelines. */

import { nextTask } from '#threads';
import { compileForGpu, GPU_TARGET } from '../../compiler/compile-gpu.ts';
import { KernelError, locationOf } from '../../compiler/diagnostic.ts';
import { argumentOffsets, FIRST_SLOT, type Shader } from '../../compiler/shader.ts';
import { type Lowered, lower } from '../../compiler/syntax/lower.ts';
import type { Layout } from '../../data/layout.ts';
import { isWritten, type KernelDefinition, type Launch } from '../../program/launch.ts';
import type { Link } from './link.ts';

export interface Pipelines {
  readonly layout: GPUBindGroupLayout;
  readonly main: GPUComputePipeline;
  readonly finish?: GPUComputePipeline;
}

export interface Compiled extends Shader, Pipelines, Pick<Lowered, 'bindings' | 'requireFresh'> {
  readonly offsets: readonly number[];
  /** The size of its argument block, in whole vectors. */
  readonly words: number;
}

const COMPUTE_STAGE = 4;

export const NO_F64 = 'WebGPU has no f64';

export function holdsF64({ columns }: Layout): boolean {
  return columns.some(({ storage }) => storage === 'f64');
}

export class PipelineCache {
  private readonly link: Link;
  private readonly kernels = new WeakMap<KernelDefinition, Map<string, Compiled>>();
  private readonly pipelines = new Map<string, Promise<Pipelines>>();

  constructor(link: Link) {
    this.link = link;
  }

  /** The GPU's compiler works on several at once. Between two of ours, a page's thread is free. */
  async prepare(launches: readonly Launch[]): Promise<void> {
    const builds = new Map<KernelDefinition, Map<string, Promise<void>>>();
    let turn: Promise<unknown> | undefined;
    for (const launch of launches) {
      const forms = builds.get(launch.kernel) ?? new Map<string, Promise<void>>();
      if (this.get(launch) || forms.has(formOf(launch))) continue;
      turn = turn?.then(nextTask) ?? Promise.resolve();
      builds.set(
        launch.kernel,
        forms.set(
          formOf(launch),
          turn.then(() => this.compile(launch)),
        ),
      );
    }
    await Promise.all([...builds.values()].flatMap((forms) => [...forms.values()]));
    for (const launch of launches) this.get(launch).requireFresh();
  }

  get(launch: Launch): Compiled {
    return this.kernels.get(launch.kernel)?.get(formOf(launch)) as Compiled;
  }

  private async compile(launch: Launch): Promise<void> {
    const { kernel, size } = launch;
    const { limits } = this.link.device;
    const refusal = (reason: string, advice: string): Error =>
      new KernelError(kernel.blame ?? locationOf(kernel.capture), reason, advice);
    const lowered = lower(kernel, size.length, GPU_TARGET);
    const { bindings, requireFresh } = lowered;
    const wide = bindings.find(({ layout }) => holdsF64(layout));
    if (wide) throw refusal(`'${wide.name}' is declared with f64, and ${NO_F64}`, 'Use real, or a CPU device.');
    const offsets = argumentOffsets(bindings);
    const words = 4 * Math.ceil(offsets[bindings.length] / 4);
    if (4 * words > limits.maxUniformBufferBindingSize) {
      throw refusal(
        `this kernel's arguments take ${4 * words} bytes, and the GPU passes at most ${limits.maxUniformBufferBindingSize}`,
        'Pass a large table as a buffer, declared as input(...).',
      );
    }
    await nextTask();
    // The control words take one storage binding.
    const shader = compileForGpu(lowered, size.length, twinsOf(launch), limits.maxStorageBuffersPerShaderStage - 1);
    const building = this.pipelines.get(shader.text) ?? this.build(shader);
    this.pipelines.set(shader.text, building);
    const pipelines = await this.link.wait(
      building.catch(({ message }: Error) => {
        this.pipelines.delete(shader.text);
        throw refusal(`the GPU cannot build this kernel: ${message}`, 'Make it smaller, or less deeply nested.');
      }),
    );
    const forms = this.kernels.get(kernel) ?? new Map<string, Compiled>();
    forms.set(formOf(launch), { ...shader, ...pipelines, bindings, requireFresh, offsets, words });
    this.kernels.set(kernel, forms);
  }

  private async build({ text, slots, partials }: Shader): Promise<Pipelines> {
    const { device } = this.link;
    const buffers: GPUBufferBindingLayout[] = [{ type: 'uniform', hasDynamicOffset: true }, { type: 'storage' }];
    for (const [k, { access }] of slots.entries())
      buffers[FIRST_SLOT + k] = { type: access === 'read' ? 'read-only-storage' : 'storage' };
    const layout = device.createBindGroupLayout({
      entries: buffers.map((buffer, binding) => ({ binding, visibility: COMPUTE_STAGE, buffer })),
    });
    device.pushErrorScope('validation');
    const module = device.createShaderModule({ code: text });
    const error = await device.popErrorScope();
    // The rest of the message quotes the generated code.
    if (error) throw new Error(/error: (.*)/.exec(error.message)?.[1] ?? error.message, { cause: error });
    const pipelineLayout = device.createPipelineLayout({ bindGroupLayouts: [layout] });
    const [main, finish] = await Promise.all(
      (partials > 0 ? ['main', 'finish'] : ['main']).map((entryPoint) =>
        device.createComputePipelineAsync({ layout: pipelineLayout, compute: { module, entryPoint } }),
      ),
    );
    return { layout, main, finish };
  }
}

/** What a kernel's code depends on, besides the kernel. */
function formOf(launch: Launch): string {
  return `${launch.size.length} ${twinsOf(launch).join()}`;
}

/** For each argument, the first that must share its slot: one of the same store, if any of them writes to it. */
function twinsOf({ args }: Launch): number[] {
  return args.map((argument, position) => {
    const same = args.filter(
      (other) => other.kind === 'buffer' && argument.kind === 'buffer' && other.store === argument.store,
    );
    return same.some(isWritten) ? args.indexOf(same[0]) : position;
  });
}
