/**
 * Draws particles as *impostors*: one triangle each, in which every pixel casts a ray at the true sphere and takes its
 * depth and normal from the hit. Unlike points, triangles have no size limit and do not vanish at the canvas's edge.
 * There are no vertex attributes: a snapshot is a texture, and a vertex finds its particle by its own number.
 */

import {
  BufferGeometry,
  CustomBlending,
  DataTexture,
  FloatType,
  Mesh,
  OneFactor,
  type PixelFormat,
  RedFormat,
  RGBAFormat,
  ShaderMaterial,
  Sphere,
  SRGBColorSpace,
  Vector2,
  ZeroFactor,
} from 'three';
import { type Picture, ROW } from '../feed.ts';
import { PALETTE_SIZE, paletteBytes } from './palette.ts';

const VERTEX = /* glsl */ `
  uniform highp sampler2D particles;
  uniform highp sampler2D sizes;
  uniform bool hasSizes;
  uniform sampler2D palette;
  uniform float radius;
  uniform float pixelAngle;
  uniform bool byCategory;
  uniform vec2 scale;
  uniform vec2 haze;
  flat out vec4 sphere;
  flat out vec3 tint;
  out vec3 offset;

  const vec2 CORNERS[3] = vec2[](vec2(-1.7321, -1.0), vec2(1.7321, -1.0), vec2(0.0, 2.0));

  void main() {
    int index = gl_VertexID / 3;
    ivec2 texel = ivec2(index % ${ROW}, index / ${ROW});
    vec4 particle = texelFetch(particles, texel, 0);
    vec3 centre = (modelViewMatrix * vec4(particle.xyz, 1.0)).xyz;
    float away = length(centre);
    // A sphere smaller than a pixel would flicker, or not show at all.
    float size = max(hasSizes ? radius * texelFetch(sizes, texel, 0).r : radius, 0.75 * pixelAngle * away);
    sphere = vec4(centre, size);

    float shade = byCategory ? mod(particle.w, ${PALETTE_SIZE}.0)
      : ${PALETTE_SIZE - 1}.0 * (scale.y > scale.x ? clamp((particle.w - scale.x) / (scale.y - scale.x), 0.0, 1.0) : 0.35);
    tint = texelFetch(palette, ivec2(shade, byCategory), 0).rgb * mix(1.0, 0.3, smoothstep(haze.x, haze.y, -centre.z));

    // The triangle faces the eye, and holds the circle in which the cone of grazing rays cuts its plane.
    vec3 right = normalize(cross(centre, vec3(0.0, 1.0, 0.0)));
    vec3 up = cross(right, centre) / away;
    vec2 corner = CORNERS[gl_VertexID % 3] * size * away * inversesqrt(away * away - size * size);
    offset = right * corner.x + up * corner.y;
    gl_Position = -centre.z > 1.05 * size ? projectionMatrix * vec4(centre + offset, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
  }
`;

const FRAGMENT = /* glsl */ `
  uniform mat4 projectionMatrix;
  uniform float pixelAngle;
  flat in vec4 sphere;
  flat in vec3 tint;
  in vec3 offset;

  const vec3 LIGHT = vec3(-0.42, 0.6, 0.68);

  void main() {
    vec3 ray = normalize(sphere.xyz + offset);
    // From the centre to the ray's nearest point, in radii. Working from the offset keeps the digits of a far sphere.
    vec3 miss = (offset - ray * dot(offset, ray)) / sphere.w;
    float inside = 1.0 - dot(miss, miss);
    if (inside <= 0.0) discard;
    float facing = sqrt(inside);
    vec3 normal = miss - ray * facing;
    vec4 hit = projectionMatrix * vec4(sphere.xyz + normal * sphere.w, 1.0);
    gl_FragDepth = 0.5 + 0.5 * hit.z / hit.w;

    float lit = (0.16 + 0.92 * max(0.0, 0.15 + 0.85 * dot(normal, LIGHT))) * (0.35 + 0.65 * facing);
    float glint = 0.3 * pow(max(0.0, dot(normal, normalize(LIGHT - ray))), 48.0);
    // The shading of a sphere a pixel or two wide is only noise, so it gives way to an even tone.
    float pixels = sphere.w / (pixelAngle * length(sphere.xyz));
    vec3 color = mix(0.8 * tint, tint * lit + glint * sqrt(tint), smoothstep(0.5, 2.5, pixels));
    gl_FragColor = vec4(color, clamp(0.3 + 1.5 * pixels * (1.0 - length(miss)), 0.0, 1.0));
    #include <colorspace_fragment>
  }
`;

export class Spheres {
  readonly mesh: Mesh<BufferGeometry, ShaderMaterial>;
  readonly uniforms = {
    particles: { value: null as DataTexture | null },
    sizes: { value: null as DataTexture | null },
    hasSizes: { value: false },
    palette: { value: new DataTexture(paletteBytes(), PALETTE_SIZE, 2) },
    radius: { value: 0 },
    /** The angle that one pixel spans. */
    pixelAngle: { value: 0 },
    byCategory: { value: false },
    scale: { value: new Vector2() },
    /** The depths between which spheres darken. */
    haze: { value: new Vector2() },
  };

  constructor() {
    Object.assign(this.uniforms.palette.value, { colorSpace: SRGBColorSpace, needsUpdate: true });
    const material = new ShaderMaterial({
      uniforms: this.uniforms,
      vertexShader: VERTEX,
      fragmentShader: FRAGMENT,
      // Alpha smooths the outline by coverage alone, and must not reach the canvas.
      alphaToCoverage: true,
      blending: CustomBlending,
      blendSrc: OneFactor,
      blendDst: ZeroFactor,
      blendSrcAlpha: ZeroFactor,
      blendDstAlpha: OneFactor,
    });
    this.mesh = new Mesh(new BufferGeometry(), material);
    this.mesh.geometry.boundingSphere = new Sphere();
    this.mesh.geometry.setDrawRange(0, 0);
    this.mesh.frustumCulled = false;
  }

  /** The arrays are not copied, and must stay as they are until the next render. */
  show({ count, coloring }: Picture, particles: Float32Array, sizes: Float32Array | undefined): void {
    const { uniforms } = this;
    const rows = particles.length / (4 * ROW);
    fill(uniforms.particles, particles, rows, RGBAFormat);
    if (sizes) fill(uniforms.sizes, sizes, rows, RedFormat);
    uniforms.hasSizes.value = sizes !== undefined;
    uniforms.byCategory.value = coloring.kind === 'categories';
    if (coloring.kind === 'scale') uniforms.scale.value.set(coloring.low, coloring.high);
    this.mesh.geometry.setDrawRange(0, 3 * count);
  }

  dispose(): void {
    for (const part of [
      this.uniforms.particles.value,
      this.uniforms.sizes.value,
      this.uniforms.palette.value,
      this.mesh.geometry,
      this.mesh.material,
    ])
      part?.dispose();
  }
}

function fill(uniform: { value: DataTexture | null }, data: Float32Array, rows: number, format: PixelFormat): void {
  if (uniform.value?.image.height !== rows) {
    uniform.value?.dispose();
    uniform.value = new DataTexture(data, ROW, rows, format, FloatType);
  }
  uniform.value.image.data = data;
  uniform.value.needsUpdate = true;
}
