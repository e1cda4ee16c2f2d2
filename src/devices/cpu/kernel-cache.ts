/** Compiles each kernel once for a device. Kernels that come out as the same text share their code. */

import { nextTask } from '#threads';
import { compileForCpu } from '../../compiler/compile-cpu.ts';
import type { Binding, Site } from '../../compiler/ir.ts';
import { lower } from '../../compiler/syntax/lower.ts';
import type { Precision } from '../../data/schema.ts';
import type { KernelDefinition, Launch } from '../../program/launch.ts';
import type { Backend } from './backend.ts';
import type { Code } from './protocol.ts';

export interface Compiled {
  readonly bindings: readonly Binding[];
  readonly sites: readonly Site[];
  /** Its number among the device's codes. */
  readonly code: number;
  readonly requireFresh: () => void;
}

type Emitted = Omit<Compiled, 'code'> & { readonly text: string };

export class KernelCache {
  /** The codes that the workers have not been sent yet. */
  readonly unsent: Code[] = [];
  private count = 0;
  private readonly backend: Backend;
  private readonly precision: Precision;
  /** By kernel, and then by the number of dimensions. */
  private readonly kernels = new WeakMap<KernelDefinition, Compiled[]>();
  private readonly codes = new Map<string, Promise<number>>();

  constructor(backend: Backend, precision: Precision) {
    this.backend = backend;
    this.precision = precision;
  }

  /** Builds run side by side, while the next kernel goes through the compiler. */
  async prepare(launches: readonly Launch[]): Promise<void> {
    const fresh: Launch[] = [];
    for (const launch of launches) {
      const same = ({ kernel, size }: Launch): boolean =>
        kernel === launch.kernel && size.length === launch.size.length;
      if (!this.get(launch) && !fresh.some(same)) fresh.push(launch);
    }
    let turn: Promise<unknown> = Promise.resolve();
    await Promise.all(
      fresh.map(async (launch, k) => {
        if (k > 0) turn = turn.then(() => this.backend.pause?.());
        const emitted = turn.then(() => this.compile(launch));
        turn = emitted;
        await this.keep(launch, await emitted);
      }),
    );
    for (const launch of launches) this.get(launch).requireFresh();
  }

  get({ kernel, size }: Launch): Compiled {
    return this.kernels.get(kernel)?.[size.length] as Compiled;
  }

  /** The compiler runs on the host's thread, which may be a page's, so each stage is a task of its own. */
  private async compile({ kernel, size }: Launch): Promise<Emitted> {
    const { backend, precision } = this;
    await nextTask();
    const lowered = lower(kernel, size.length, { precision, fuses: backend.fuses, logs: false });
    await nextTask();
    const { body, sites } = compileForCpu(lowered, size.length, backend.lanes);
    await nextTask();
    return { bindings: lowered.bindings, sites, requireFresh: lowered.requireFresh, text: backend.emit(body) };
  }

  private async keep({ kernel, size }: Launch, { text, ...rest }: Emitted): Promise<void> {
    const code = await this.build(text);
    const forms = this.kernels.get(kernel) ?? [];
    forms[size.length] = { ...rest, code };
    this.kernels.set(kernel, forms);
  }

  private build(text: string): Promise<number> {
    const start = async (): Promise<number> => {
      try {
        this.unsent.push(await this.backend.build(text));
        return this.count++;
      } catch (error) {
        this.codes.delete(text);
        throw error;
      }
    };
    const code = this.codes.get(text) ?? start();
    this.codes.set(text, code);
    return code;
  }
}
