/** The vectoriser's code for index checks and for errors. A lane that is switched off never fails. */

import type { Instruction, Site, Value } from '../ir.ts';
import { MOST_LANES, REPORT_BYTES, REPORTS_ADDRESS } from '../machine.ts';
import type { Vectoriser } from './vectorise.ts';

export class Failures {
  readonly sites: Site[] = [];
  private readonly code: Vectoriser;

  constructor(code: Vectoriser) {
    this.code = code;
  }

  fail({ args }: Instruction, site: Site): void {
    const { builder, mask, lanes } = this.code;
    this.stopIfAny(mask ?? builder.constant('bool', true, lanes), site, args);
  }

  /** Unless it varies, the index that this gives is safe to load from even if no lane is on. */
  check(instruction: Instruction, site: Site): Value {
    const { code } = this;
    const { builder, mask, lanes } = code;
    const [index, length, shown] = instruction.args;
    const beyond = (at: Value, end: Value): Value =>
      builder.operation('lessEqual', builder.convert(end, 'u32'), builder.convert(at, 'u32'));
    const failing = (): Value => code.masked(beyond(code.wide(index), code.wide(length)));
    const spread = code.spreadOf(instruction);
    if (spread === 'varying') {
      this.stopIfAny(failing(), site, [shown, length]);
      return code.wide(index);
    }
    const [first, end] = [code.of(index), code.of(length)];
    const span = spread === 'linear' ? lanes : 1;
    const suspect = beyond(
      first,
      span === 1 ? end : builder.operation('max', builder.operation('subtract', end, span - 1), 0),
    );
    if (!mask) {
      builder.if(suspect, () => {
        // The first lane to fail is the first of all, or else the one at the end.
        const negative = builder.operation('less', first, 0);
        const at =
          span === 1
            ? code.of(shown)
            : builder.operation('select', negative, first, builder.operation('max', first, end));
        this.stop(builder.constant('bool', true), site, [span === 1 ? at : builder.convert(at, shown.type), end]);
      });
      return first;
    }
    const safe = builder.declare(first);
    builder.if(suspect, () => {
      this.stopIfAny(failing(), site, [shown, length]);
      builder.set(
        safe,
        span === 1 ? builder.constant('i32', 0) : builder.operation('min', builder.operation('max', first, -span), end),
      );
    });
    return builder.get(safe);
  }

  private stopIfAny(failing: Value, site: Site, values: readonly Value[]): void {
    const { code } = this;
    code.builder.if(code.builder.any(failing), () =>
      this.stop(
        failing,
        site,
        values.map((value) => code.wide(value)),
      ),
    );
  }

  private stop(failing: Value, site: Site, values: readonly Value[]): void {
    const { builder } = this.code;
    const thread = builder.emit({ kind: 'parameter', name: 'thread' }, { type: 'i32' });
    const report = builder.operation('add', builder.operation('multiply', thread, REPORT_BYTES), REPORTS_ADDRESS);
    for (const [row, value] of [failing, ...values].entries()) {
      const args = [report, builder.constant('i32', row * MOST_LANES), builder.toDouble(value)];
      builder.emit({ kind: 'store', storage: 'f64', exclusive: true }, { lanes: value.lanes, args });
    }
    if (!this.sites.includes(site)) this.sites.push(site);
    builder.emit({ kind: 'exit', status: this.sites.indexOf(site) + 1 });
  }
}
