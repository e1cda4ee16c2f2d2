// Carries leaves on a wind that is made of several, each an object of a class of its own.
// Run it with: node --import tilework/register examples/winds.ts
import { createDevice, defineInterface, inOut, kernel, list, method, real, repeat, type Vec3, vec3 } from 'tilework';

const Wind = defineInterface({ at: method([vec3], vec3) });

class Steady extends Wind.implement({ velocity: vec3 }) {
  at(): Vec3 {
    'use kernel';
    return this.velocity;
  }
}

class Vortex extends Wind.implement({ center: vec3, strength: real }) {
  at(p: Vec3): Vec3 {
    'use kernel';
    return vec3(0, 0, this.strength).cross(p.sub(this.center));
  }
}

class Sum extends Wind.implement({ parts: list(Wind) }) {
  at(p: Vec3): Vec3 {
    'use kernel';
    let total = vec3(0, 0, 0);
    for (const part of this.parts) total = total.add(part.at(p));
    return total;
  }
}

// One step of the midpoint method. It knows nothing of the classes above.
const carry = kernel({ leaves: inOut(vec3), wind: Wind, dt: real }, (i, { leaves, wind, dt }) => {
  'use kernel';
  const halfway = leaves[i].add(wind.at(leaves[i]).mul(dt / 2));
  leaves[i] = leaves[i].add(wind.at(halfway).mul(dt));
});

const vortex = new Vortex({ center: vec3(0, 0, 0), strength: Math.PI / 2 });
const wind = new Sum({ parts: [vortex, new Steady({ velocity: vec3(0, 0, 1) })] });

const device = await createDevice();
const leaves = device.buffer(
  vec3,
  Array.from({ length: 1000 }, (_, k) => vec3(1 + k / 1000, 0, 0)),
);
const second = repeat(100, carry.over(leaves.length, { leaves, wind, dt: 0.01 }));

for (const time of [1, 2]) {
  await device.run(second);
  const [{ x, y, z }] = await leaves.read();
  console.log(`after ${time} s, the first leaf is at ${x.toFixed(3)}, ${y.toFixed(3)}, ${z.toFixed(3)}`);
  // The next run of the same program sees this, and compiles nothing.
  vortex.strength *= 2;
}
