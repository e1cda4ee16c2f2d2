import { array, bool, f32, f64, i32, struct, u8, u16, vec3 } from 'tilework';

export const Bounds = struct({ min: vec3, max: vec3 });
export const Particle = struct({ kind: u8, position: vec3, alive: bool, cell: u16, charge: f64, mass: f32 });
export const TileData = struct({
  numParticles: i32,
  local: Bounds,
  particles: array(Particle, 21),
  myRank: i32,
});
