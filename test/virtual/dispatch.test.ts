import { input, output, u32, vec3 } from 'tilework';
import { expect, test } from 'vitest';
import { captureOf } from '#src/capture/captured';
import { compileForCpu } from '#src/compiler/compile-cpu';
import type { Block, Instruction } from '#src/compiler/ir';
import { lower, OBJECT_HEAP } from '#src/compiler/syntax/lower';
import { imageOf } from '#src/data/image';
import { Mix } from '#src/data/mix';
import { steady, vortex, Wind } from './winds.ts';

const LANES = 4;

/** The loop over whole vectors, as each of its instructions with the conditions of the branches around it. */
function vectorLoopOf(wind, objects, body) {
  const mix = objects.reduce((all, object) => all.join(imageOf(object, 'mixed').mix), Mix.none);
  const parameters = { wind, points: input(vec3), winds: output(vec3), [OBJECT_HEAP]: input(u32) };
  const source = { launch: 'element', parameters, capture: captureOf(body), mixes: [mix] };
  const machine = compileForCpu(lower(source, 1, { precision: 'mixed', fuses: false, logs: false }), 1, LANES);
  const flatten = (block: Block, guards: Instruction[]) =>
    block.flatMap((instruction) => [
      { instruction, guards },
      ...instruction.bodies.flatMap((inner) =>
        flatten(inner, instruction.kind === 'if' ? [...guards, instruction.args[0]] : guards),
      ),
    ]);
  return flatten(machine.body.find(({ kind }) => kind === 'loop').bodies[0], []);
}

/** Only the vortex multiplies floats. */
function guardsOfVortex(loop): string[] {
  const products = loop.filter(({ instruction: { name, type } }) => name === 'multiply' && type === 'f32');
  expect(products.length).toBeGreaterThan(0);
  return [...new Set<string>(products.map(({ guards }) => guards.at(-1)?.name ?? guards.at(-1)?.kind ?? 'none'))];
}

test('a call on an argument has no branch, and loads its fields before the loop', () => {
  const loop = vectorLoopOf(Wind, [vortex()], (i, { wind, points, winds }) => {
    'use kernel';
    winds[i] = wind.at(points[i]);
  });
  expect(guardsOfVortex(loop)).toEqual(['none']);
  expect(loop.filter(({ instruction: { kind, lanes } }) => kind === 'load' && lanes !== LANES)).toEqual([]);
});

test('a class that all lanes share is a plain branch', () => {
  const loop = vectorLoopOf(input(Wind), [steady(), vortex()], (i, { wind, points, winds }) => {
    'use kernel';
    winds[i] = wind[1].at(points[i]);
  });
  expect(guardsOfVortex(loop)).toEqual(['equal']);
});

test('a class that no lane holds is skipped, however short its method', () => {
  const loop = vectorLoopOf(input(Wind), [steady(), vortex()], (i, { wind, points, winds }) => {
    'use kernel';
    winds[i] = wind[i].at(points[i]);
  });
  expect(guardsOfVortex(loop)).toEqual(['any']);
});
