/** The vectoriser's code for loads, stores and atomics: one access where lanes are side by side, and else one a lane. */

import { sizeOf } from '../../data/layout.ts';
import type { Detail, Instruction, Value } from '../ir.ts';
import type { Vectoriser } from './vectorise.ts';

type Access = Instruction & { kind: 'load' | 'store' | 'atomic' };

export function accessMemory(code: Vectoriser, access: Access): Value | undefined {
  const { builder, lanes, mask } = code;
  const { type, args } = access;
  const [column, index, value] = args;
  const uniform = args.every((arg) => code.spreadOf(arg) === 'uniform');
  if (lanes === 1 || (uniform && (access.kind === 'load' || (access.kind === 'store' && !mask)))) {
    const scalar = builder.emit(access as Detail, { type, args: args.map((arg) => code.of(arg)) });
    // Made here, with no branch between them, a load and its spreading to all lanes become one instruction.
    if (access.kind === 'load' && access.stability !== 'certain') builder.splat(scalar, lanes);
    return scalar;
  }
  const contiguous =
    access.kind !== 'atomic' &&
    sizeOf(access.storage) >= 4 &&
    code.spreadOf(column) === 'uniform' &&
    code.spreadOf(index) === 'linear';
  if (access.kind === 'load') {
    return contiguous
      ? builder.emit(access, { type, lanes, args: [code.of(column), code.of(index)] })
      : gather(code, access);
  }
  if (!contiguous || (mask && !access.exclusive)) return laneByLane(code, access);
  const place = [code.of(column), code.of(index)];
  let stored = code.wide(value);
  if (mask) {
    const before = builder.emit(
      { kind: 'load', storage: access.storage, stability: 'changing' },
      { type: value.type, lanes, args: place },
    );
    stored = builder.operation('select', mask, stored, before);
  }
  return builder.emit(access, { lanes, args: [...place, stored] });
}

/** A lane that is switched off loads entry 0, which is always there. */
function gather(code: Vectoriser, load: Access): Value {
  const { builder, lanes, mask } = code;
  const [column, index] = load.args;
  const safe = mask && code.spreadOf(index) === 'varying' ? builder.operation('keep', mask, code.of(index)) : undefined;
  const args = Array.from({ length: lanes }, (_, lane) =>
    builder.emit(load as Detail, {
      type: load.type,
      args: [laneOf(code, column, lane), safe ? extract(code, safe, lane) : laneOf(code, index, lane)],
    }),
  );
  return builder.emit({ kind: 'vector' }, { type: load.type, lanes, args });
}

function laneByLane(code: Vectoriser, access: Access): Value | undefined {
  const { builder, lanes, mask } = code;
  const { type, kind } = access;
  const results = Array.from({ length: lanes }, () => builder.declare(builder.constant(type, 0)));
  const each = (): void => {
    for (const [lane, result] of results.entries()) {
      const one = (): void => {
        const before = builder.emit(access as Detail, {
          type,
          args: access.args.map((arg) => laneOf(code, arg, lane)),
        });
        if (kind === 'atomic') builder.set(result, before);
      };
      if (mask) builder.if(extract(code, mask, lane), one);
      else one();
    }
  };
  if (mask) builder.if(builder.any(mask), each);
  else each();
  return kind === 'atomic'
    ? builder.emit({ kind: 'vector' }, { type, lanes, args: results.map((result) => builder.get(result)) })
    : undefined;
}

export function laneOf(code: Vectoriser, value: Value, lane: number): Value {
  const spread = code.spreadOf(value);
  if (spread === 'varying') return extract(code, code.of(value), lane);
  return spread === 'linear' ? code.builder.operation('add', code.of(value), lane) : code.of(value);
}

function extract({ builder }: Vectoriser, vector: Value, lane: number): Value {
  return builder.emit({ kind: 'extract', lane }, { type: vector.type, args: [vector] });
}
