// Prints what the pages must agree with.
import { createDevice } from 'tilework';
import { createSimulation, lattice, lennardJones, scene } from 'tilework/particles';
import { results } from './own.ts';
import { meltHash } from './public/melt.js';

const melt = await meltHash({ createDevice, createSimulation, lattice, lennardJones, scene });
console.log(JSON.stringify({ own: await results({ kind: 'wasm' }), melt }));
