/**
 * The launches that follow one whose workers shared collections. They sort what was appended, run each collection's own
 * *phases*, and last of all stop the run if one had too little room. Settling twice is the same as settling once.
 */

import type { CollectionSchema } from '../../data/collection.ts';
import type { BufferArgument, KernelDefinition } from '../../program/launch.ts';
import { type Program, sequence } from '../../program/program.ts';
import { flatten } from '../../program/steps.ts';
import { Instances, type PartKernel } from './instances.ts';

export interface Settling<Self> {
  /** Comes before the phases. */
  readonly sort?: (instances: Instances) => Program;
  readonly phases: readonly { readonly parts: number; readonly run: PartKernel<Self> }[];
  /** Throws if the launch ran out of room. */
  readonly report?: PartKernel<Self>;
}

export function settle(kernel: KernelDefinition, name: string, argument: BufferArgument): Program {
  const [work, reports]: Program[][] = [[], []];
  for (const node of argument.store.layout.collections) {
    const instances = new Instances(kernel, name, argument, node);
    const { settling } = (node.schema as CollectionSchema).behaviour as unknown as { settling: Settling<unknown> };
    if (settling.sort) work.push(settling.sort(instances));
    for (const { run, parts } of settling.phases) work.push(instances.launch(run, parts));
    if (settling.report) reports.push(instances.launch(settling.report, 1));
  }
  const launches = flatten(sequence(...work)).flatMap((step) => (step.kind === 'launch' ? [step.launch] : []));
  return sequence(...launches.map((launch) => ({ ...launch, settles: true })), ...reports);
}
