/** A *form* of a kernel has code for one mix of classes in each parameter. An engine compiles it as a kernel of its own. */

import { OBJECT_HEAP } from '../../compiler/syntax/lower.ts';
import { input } from '../../data/access.ts';
import type { Mix } from '../../data/mix.ts';
import { u32 } from '../../data/schema.ts';
import type { KernelDefinition } from '../../program/launch.ts';
import type { Step } from '../../program/steps.ts';

type Form = KernelDefinition & { readonly mixes: readonly Mix[] };

/** Those of one device. */
export class Forms {
  private readonly byKernel = new WeakMap<KernelDefinition, Form[]>();
  private readonly compiled = new WeakSet<KernelDefinition>();

  /** One with code for more classes serves too, if that code has compiled, so taking an object away compiles nothing. */
  of(kernel: KernelDefinition, mixes: readonly Mix[]): KernelDefinition {
    const forms = this.byKernel.get(kernel) ?? [];
    this.byKernel.set(kernel, forms);
    const found =
      forms.find((form) => form.mixes.every((mix, k) => mix === mixes[k])) ??
      forms.find((form) => this.compiled.has(form) && form.mixes.every((mix, k) => mix.join(mixes[k]) === mix));
    if (found) return found;
    const form = { ...kernel, parameters: { ...kernel.parameters, [OBJECT_HEAP]: input(u32) }, mixes };
    forms.push(form);
    return form;
  }

  noteCompiled(steps: readonly Step[]): void {
    for (const step of steps)
      if (step.kind === 'launch' && step.launch.kernel.mixes) this.compiled.add(step.launch.kernel);
  }
}
