// Particles drift round a ring of tiles. Each tile's state is one C struct in raw bytes, which the host fills through a
// typed view. A particle that has left its tile is passed to the next, one a round, until it finds its own.
//
//     node --import tilework/register examples/tile-data.ts [js | wasm | native | webgpu]
import {
  any,
  array,
  bool,
  createDevice,
  type DeviceKind,
  f32,
  i32,
  random,
  repeat,
  repeatWhile,
  sequence,
  struct,
  vec2,
} from 'tilework';
import {
  byte,
  copyBetweenTiles,
  createTiles,
  IPU_TILE_BYTES,
  local,
  localInput,
  multiVertex,
  reinterpret,
  shared,
  sizeOf,
  vertex,
} from 'tilework/tiles';

const TILES = 4;
const MOST_PARTICLES = 1000;

const Bounds = struct({ min: vec2, max: vec2 });
const Particle = struct({ id: i32, position: vec2, velocity: vec2 });
const TileData = struct({
  numParticles: i32,
  nextToShed: i32,
  nextIndexToConsider: i32,
  local: Bounds,
  global: Bounds,
  particles: array(Particle, MOST_PARTICLES),
  numProcessors: i32,
  myRank: i32,
  particlesShedThisIter: i32,
  particlesAcceptedThisIter: i32,
  offeredToMeThisIter: i32,
});
const Offer = struct({ present: bool, particle: Particle });

const move = multiVertex({ memory: shared(byte), dt: f32 }, ({ worker, workers }, { memory, dt }) => {
  'use kernel';
  const data = reinterpret(memory, TileData);
  const size = data.global.max;
  for (let k = worker; k < data.numParticles; k += workers) {
    const particle = data.particles[k];
    const moved = particle.position.add(particle.velocity.mul(dt)).add(size);
    particle.position = vec2(moved.x % size.x, moved.y % size.y);
  }
  if (worker > 0) return;
  data.nextIndexToConsider = 0;
  data.particlesShedThisIter = data.particlesAcceptedThisIter = data.offeredToMeThisIter = 0;
});

const shed = vertex({ memory: local(byte), outbox: local(Offer), busy: any() }, (_tile, { memory, outbox, busy }) => {
  'use kernel';
  const data = reinterpret(memory, TileData);
  data.nextToShed = -1;
  while (data.nextToShed < 0 && data.nextIndexToConsider < data.numParticles) {
    const { x } = data.particles[data.nextIndexToConsider].position;
    if (x >= data.local.min.x && x < data.local.max.x) data.nextIndexToConsider++;
    else data.nextToShed = data.nextIndexToConsider;
  }
  outbox[0].present = data.nextToShed >= 0;
  if (data.nextToShed < 0) return;
  outbox[0].particle = data.particles[data.nextToShed];
  data.particles[data.nextToShed] = data.particles[--data.numParticles];
  data.particlesShedThisIter++;
  busy.add(true);
});

const accept = vertex({ memory: local(byte), inbox: localInput(Offer) }, (_tile, { memory, inbox }) => {
  'use kernel';
  const data = reinterpret(memory, TileData);
  if (!inbox[0].present) return true;
  data.offeredToMeThisIter++;
  if (data.numParticles === MOST_PARTICLES) return false;
  data.particles[data.numParticles++] = inbox[0].particle;
  data.particlesAcceptedThisIter++;
  return true;
});

function fill(tile: number): Uint8Array {
  const bytes = new Uint8Array(sizeOf(TileData));
  const data = reinterpret(bytes, TileData);
  data.local = { min: vec2(tile, 0), max: vec2(tile + 1, 1) };
  data.global = { min: vec2(0, 0), max: vec2(TILES, 1) };
  data.numProcessors = TILES;
  data.myRank = tile;
  // All start on tile 0.
  for (let id = 0; tile === 0 && id < 400; id++) {
    const draw = (k: number): number => random(1, id, k);
    data.particles[data.numParticles++] = {
      id,
      position: vec2(draw(0), draw(1)),
      velocity: vec2(4 * draw(2), draw(3)),
    };
  }
  return bytes;
}

const device = await createDevice({ kind: (process.argv[2] as DeviceKind) ?? 'auto' });
const tiles = createTiles(device, { count: TILES, budget: IPU_TILE_BYTES });
const memory = tiles.buffer('memory', byte, fill);
const [outbox, inbox] = [tiles.buffer('outbox', Offer, 1), tiles.buffer('inbox', Offer, 1)];
const busy = device.buffer(bool, 1);
const ring = tiles.chosen.map((tile) => ({ from: tile, to: (tile + 1) % TILES }));
const exchange = repeatWhile(
  shed.over(tiles, { memory, outbox, busy }),
  busy,
  sequence(copyBetweenTiles(outbox, inbox, ring), accept.over(tiles, { memory, inbox })),
);
await device.run(repeat(10, sequence(move.over(tiles, { memory, dt: 0.1 }), exchange)));

for (const tile of tiles.chosen) {
  const data = reinterpret(await memory.tile(tile).read(), TileData);
  const xs = data.particles.slice(0, data.numParticles).map(({ position }) => position.x);
  const [least, most] = [Math.min(...xs), Math.max(...xs)].map((x) => x.toFixed(3));
  const { myRank, numParticles, particlesShedThisIter: lost, particlesAcceptedThisIter: gained } = data;
  console.log(
    `tile ${myRank}: ${numParticles} particles from x = ${least} to ${most}; last shed ${lost}, accepted ${gained}`,
  );
}
console.log(String(tiles.report()));
await device.dispose();
