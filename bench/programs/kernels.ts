// The kernels that are timed, written in the plain way.
import { i32, inOut, input, kernel, output, real, struct, vec3 } from 'tilework';
import { local, vertex } from 'tilework/tiles';

export const Body = struct({ position: vec3, velocity: vec3, mass: real });

export const drift = kernel({ bodies: inOut(Body), dt: real }, (i, { bodies, dt }) => {
  'use kernel';
  const body = bodies[i];
  body.position = body.position.add(body.velocity.mul(dt));
});

export const escapeTimes = kernel(
  { counts: output(i32), size: i32, pixel: real },
  ({ x, y }, { counts, size, pixel }) => {
    'use kernel';
    const c = { re: x * pixel - 2, im: y * pixel - 1.5 };
    let re = 0;
    let im = 0;
    let count = 0;
    while (count < 256 && re * re + im * im <= 4) {
      const next = re * re - im * im + c.re;
      im = 2 * re * im + c.im;
      re = next;
      count++;
    }
    counts[y * size + x] = count;
  },
);

export const Star = struct({ position: vec3, mass: real });

export const attract = kernel({ stars: input(Star), accelerations: output(vec3) }, (i, { stars, accelerations }) => {
  'use kernel';
  let acceleration = vec3(0, 0, 0);
  for (let j = 0; j < stars.length; j++) {
    const offset = stars[j].position.sub(stars[i].position);
    const r2 = offset.lengthSquared() + 0.01;
    acceleration = acceleration.add(offset.mul(stars[j].mass / (r2 * Math.sqrt(r2))));
  }
  accelerations[i] = acceleration;
});

export const tick = vertex({ ticks: local(i32) }, (_tile, { ticks }) => {
  'use kernel';
  ticks[0] += 1;
});
