/**
 * Draws shapes as *shells* of frosted glass, with their creases as lines. All of it has one colour, so the order in which
 * it blends hardly matters. A faint ruling is fixed in each shape, and shows the spin of one that is round.
 */

import {
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  Group,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  LineSegments,
  Mesh,
  ShaderMaterial,
  Sphere,
  Vector3,
} from 'three';
import { type Placing, type Snapshot, type Surface, VERTEX_WIDTH } from '../feed.ts';
import { lineMaterials } from './outlines.ts';

const VERTEX = /* glsl */ `
  in vec3 own;
  out vec3 place;
  out vec3 facing;
  out vec3 ruled;

  void main() {
    place = (modelViewMatrix * vec4(position, 1.0)).xyz;
    facing = normalMatrix * normal;
    // The offset keeps the ruling off the middle and the sides of the box, where walls often lie.
    ruled = 8.0 * own + 0.37;
    gl_Position = projectionMatrix * vec4(place, 1.0);
  }
`;

const FRAGMENT = /* glsl */ `
  in vec3 place;
  in vec3 facing;
  in vec3 ruled;

  const vec3 LIGHT = vec3(-0.42, 0.6, 0.68);

  void main() {
    vec3 normal = normalize(facing);
    float grazing = 1.0 - abs(dot(normal, normalize(place)));
    vec3 pixel = fwidth(ruled);
    // A plane of the ruling that runs nearly along the surface would make a smear, and not a line.
    vec3 crossing = smoothstep(0.1, 0.3, pixel / max(max(pixel.x, pixel.y), max(pixel.z, 1e-9)));
    vec3 near = crossing * (1.0 - min(abs(fract(ruled + 0.5) - 0.5) / (pixel + 1e-9), 1.0));
    float line = max(near.x, max(near.y, near.z));
    float lit = abs(dot(normal, LIGHT));
    gl_FragColor = vec4(0.62, 0.7, 0.82, 0.035 + 0.06 * lit + 0.2 * pow(grazing, 4.0) + 0.08 * line);
  }
`;

export class Shells {
  readonly group = new Group();
  private readonly glass = new ShaderMaterial({
    vertexShader: VERTEX,
    fragmentShader: FRAGMENT,
    transparent: true,
    depthWrite: false,
    side: DoubleSide,
    forceSinglePass: true,
  });
  private readonly inks = lineMaterials('#b9c6dc', 0.6, 0.08);
  private readonly shells: { readonly body: Group; readonly geometries: readonly BufferGeometry[] }[] = [];

  show(placings: readonly Placing[], surfaces: Snapshot['surfaces']): void {
    for (const [k, placing] of placings.entries()) {
      if (surfaces[k]) this.replace(k, surfaces[k]);
      const [origin, ...tips] = placing.map((point) => new Vector3(...point));
      const [x, y, z] = tips.map((tip) => tip.sub(origin));
      const { body } = this.shells[k];
      body.matrix.makeBasis(x, y, z).setPosition(origin);
      body.matrixWorldNeedsUpdate = true;
    }
  }

  dispose(): void {
    for (const part of [this.glass, ...this.inks, ...this.shells.flatMap(({ geometries }) => geometries)])
      part.dispose();
  }

  private replace(k: number, { vertices, triangles, lines }: Surface): void {
    const old = this.shells.at(k);
    old?.body.removeFromParent();
    for (const geometry of old?.geometries ?? []) geometry.dispose();
    const shared = new InterleavedBuffer(vertices, VERTEX_WIDTH);
    const [faces, creases] = [triangles, lines].map((indices) => {
      const geometry = new BufferGeometry().setIndex(new BufferAttribute(indices, 1));
      for (const [part, name] of ['position', 'normal', 'own'].entries())
        geometry.setAttribute(name, new InterleavedBufferAttribute(shared, 3, 3 * part));
      return Object.assign(geometry, { boundingSphere: new Sphere() });
    });
    const body = Object.assign(new Group(), { matrixAutoUpdate: false });
    for (const part of [new Mesh(faces, this.glass), ...this.inks.map((ink) => new LineSegments(creases, ink))])
      body.add(Object.assign(part, { frustumCulled: false }));
    this.group.add(body);
    this.shells[k] = { body, geometries: [faces, creases] };
  }
}
