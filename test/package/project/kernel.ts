import { createDevice, inOut, kernel, real, repeat, struct, vec3 } from 'tilework';

const Body = struct({ position: vec3, velocity: vec3, mass: real });

const drift = kernel({ bodies: inOut(Body), dt: real }, (i, { bodies, dt }) => {
  'use kernel';
  const body = bodies[i];
  body.position = body.position.add(body.velocity.mul(dt));
});

const device = await createDevice(); // { kind: 'auto' | 'js' | 'wasm' | 'native' | 'webgpu', threads, precision: 'mixed' | 'f64' }
const bodies = device.buffer(Body, [{ position: vec3(0, 0, 0), velocity: vec3(1, 2, 3), mass: 1 }]);
await device.run(repeat(100, drift.over(bodies.length, { bodies, dt: 0.01 })));
console.log((await bodies.read())[0].position.x);
