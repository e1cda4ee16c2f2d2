import { pairForce, SimulationError } from 'tilework/particles';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import { boxOf, plainLennardJones, start, twoParticles } from './samples.ts';

/** Pushes each particle with the strength that its id looks up, once its partner is within 1. */
const shove = (strengths: number[]) =>
  pairForce({ cutoff: 1, parameters: { strengths } }, (separation, self, _other, { strengths }) => {
    'use kernel';
    const strength = strengths[self.id - 11];
    return { force: separation.normalize().mul(strength < 0 ? Math.sqrt(strength) : strength) };
  });

/** Two couples, which both come within the cutoff in step 5. */
const couples = {
  count: 4,
  box: boxOf([10, 10, 10]),
  fields: {
    id: [11, 12, 13, 14],
    position: [1, 1, 1, 2.45, 1, 1, 1, 6, 1, 2.45, 6, 1],
    velocity: [0.1, 0, 0, 0, 0, 0, 0.1, 0, 0, 0, 0, 0],
  },
};

onEveryDevice((open) => {
  test.each([
    ['a NaN', [0, 0, 0, -1], /^step 5: the force on particle 14 is not a finite number/],
    ['a runaway', [0, 1e9, 0, 0], /^step 5: particle 12 is running away/],
    // Half a kick leaves particle 11 within bounds, and the next half does not.
    ['the first of two faults', [1500, 0, 0, -1], /^step 5: .*particle 1[14] /],
  ])('%s stops the run with the step and the id, however the steps are split', async (_, strengths, message) => {
    const messages = [];
    for (const piece of [20, 1]) {
      const simulation = await start(await open(), couples, [shove(strengths)], { timestep: 1, tiles: 2 });
      const run = async () => {
        for (let done = 0; done < 20; done += piece) await simulation.step(piece);
      };
      const error = await run().catch((thrown) => thrown);
      expect(error).toBeInstanceOf(SimulationError);
      messages.push(error.message);
      await expect(simulation.step()).rejects.toBe(error);
      expect([...(await simulation.read('id'))]).toEqual(couples.fields.id);
    }
    expect(messages[0]).toMatch(message);
    expect(messages[1]).toBe(messages[0]);
  });

  test('two particles in one place stop the start', async () => {
    const particles = twoParticles({ position: [1, 2, 3, 1, 2, 3], id: [70, 80] });
    await expect(start(await open(), particles, [plainLennardJones()])).rejects.toThrow(
      /^step 0: the force on particle [78]0 is not a finite number. Look for particles that overlap/,
    );
  });

  test('a bad parameter can be put right, and leaves no trace', async () => {
    const force = shove([1, 1]);
    const simulation = await start(await open(), twoParticles({ id: [11, 12], position: [0.5, 0, 0, 0, 0, 0] }), [
      force,
    ]);
    await simulation.step(2);
    const hash = await simulation.stateHash();
    force.parameters.strengths[1] = Number.NaN;
    await expect(simulation.step()).rejects.toThrow("a force's parameters.strengths[1] is NaN");
    force.parameters.strengths[1] = -1;
    await expect(simulation.step()).rejects.toThrow('step 2: the force on particle 12 is not a finite number');
    force.parameters.strengths[1] = 1;
    expect(await simulation.stateHash()).toBe(hash);
    await simulation.step();
    expect((await simulation.observe()).step).toBe(3);
  });
});
