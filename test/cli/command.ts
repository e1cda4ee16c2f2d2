/** Runs the built command as a user does, in a project of their own. */
import { spawn, spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

export function tilework(cwd, args, env = {}) {
  const options = { cwd, encoding: 'utf8', env: { ...process.env, ...env } } as const;
  return spawnSync(process.execPath, [MAIN, ...args], options);
}

export function startTilework(cwd, args) {
  const child = spawn(process.execPath, [MAIN, ...args], { cwd });
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  const ended = new Promise((resolve) => child.on('close', (status, signal) => resolve({ status, signal, stderr })));
  return { child, ended };
}

export function jsonLines(stdout) {
  return stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** The text of a scene of 108 atoms. `options` add to its own or replace them, and `preamble` is its second line. */
export function melt(options = '', preamble = '') {
  return `import { fromFile, lattice, lennardJones, pairForce, scene } from 'tilework/particles';
${preamble}
export default scene({
  particles: lattice({ kind: 'fcc', cells: 3, density: 0.8442 }),
  velocities: { temperature: 1.44, seed: 1 },
  forces: [lennardJones({ epsilon: 1, sigma: 1, cutoff: 2.5 })],
  timestep: 0.005,
  ${options}
});`;
}
