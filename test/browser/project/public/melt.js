// A scene with no kernel of the user's, which needs no build step.
export async function meltHash({ createDevice, createSimulation, lattice, lennardJones, scene }) {
  const device = await createDevice({ kind: 'wasm' });
  const melt = scene({
    particles: lattice({ kind: 'fcc', cells: 10, density: 0.8442 }),
    velocities: { temperature: 1.44, seed: 1 },
    forces: [lennardJones({ epsilon: 1, sigma: 1, cutoff: 2.5 })],
    timestep: 0.005,
    steps: 40,
  });
  const simulation = await createSimulation(melt, { device });
  await simulation.step(40);
  const hash = await simulation.stateHash();
  await device.dispose();
  return hash;
}
