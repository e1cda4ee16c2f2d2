/** The *rig* is the camera and the user's hold on it. A solid system is orbited about z, and a flat one seen from above. */

import { Box3, MOUSE, PerspectiveCamera, Plane, Raycaster, Sphere, TOUCH, Vector2, Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import type { Triple } from '../../formats/frame.ts';
import type { Picture } from '../feed.ts';

const FIELD_OF_VIEW = 28;
const SLOPE = Math.tan((FIELD_OF_VIEW * Math.PI) / 360);
const MARGIN = 1.08;
const ABOVE = new Vector3(0, 0, 1);
const OBLIQUE = new Vector3(0.56, -1, 0.48).normalize();

export class Rig {
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  /** Whether the user has moved the camera since it last framed the system. */
  private moved = false;
  private flat: boolean | undefined;
  private controls: OrbitControls | undefined;
  private readonly canvas: HTMLCanvasElement;
  private readonly onChange: () => void;
  private readonly bounds = new Box3();
  private readonly framed = new Box3();
  private readonly ball = new Sphere();
  private readonly scratch = new Vector3();

  constructor(canvas: HTMLCanvasElement, onChange: () => void) {
    this.canvas = canvas;
    this.onChange = onChange;
  }

  /** `leavesDrag` keeps the main button free in a flat system, for a scene that follows the pointer. */
  follow({ bounds, flat, radius }: Picture, leavesDrag: boolean): void {
    this.bounds.min.set(...bounds.low);
    this.bounds.max.set(...bounds.high);
    this.bounds.expandByScalar(radius).getBoundingSphere(this.ball);
    // A system that has left its plane is solid from then on, so that the camera does not jump to and fro.
    if (this.flat === undefined || (this.flat && !flat)) {
      this.flat = flat;
      this.hold(leavesDrag);
      this.frame();
    } else if (!this.moved && !this.framed.containsBox(this.bounds)) this.frame();
  }

  resize(aspect: number): void {
    this.camera.aspect = aspect;
    if (!this.moved) this.frame();
  }

  /** Puts the camera as near as shows the whole system. */
  frame(): void {
    const { camera, controls, bounds, scratch } = this;
    if (!controls) return;
    const direction = this.flat ? ABOVE : OBLIQUE;
    controls.target.copy(this.ball.center);
    camera.position.copy(controls.target).add(direction);
    camera.lookAt(controls.target);
    const toCamera = camera.quaternion.clone().invert();
    let distance = 0;
    for (let corner = 0; corner < 8; corner++) {
      const end = (axis: number): number => ((corner >> axis) & 1 ? bounds.max : bounds.min).getComponent(axis);
      const { x, y, z } = scratch.set(end(0), end(1), end(2)).sub(controls.target).applyQuaternion(toCamera);
      distance = Math.max(distance, z + (MARGIN * Math.max(Math.abs(x) / camera.aspect, Math.abs(y))) / SLOPE);
    }
    camera.position.copy(controls.target).addScaledVector(direction, distance);
    this.framed.copy(bounds).expandByScalar(0.04 * this.ball.radius);
    this.moved = false;
    controls.update();
    this.onChange();
  }

  /** Fits the depth range to the system, and sets `haze` to the depths over which it fades. */
  focus(haze: Vector2): void {
    const { camera, ball } = this;
    camera.updateMatrixWorld();
    const depth = -this.scratch.copy(ball.center).applyMatrix4(camera.matrixWorldInverse).z;
    camera.far = Math.max(depth, 0) + 4 * ball.radius;
    camera.near = Math.max(depth - 4 * ball.radius, camera.far / 5000);
    camera.updateProjectionMatrix();
    if (this.flat) haze.set(camera.far, 2 * camera.far);
    else haze.set(depth - 0.7 * ball.radius, depth + 0.9 * ball.radius);
  }

  /** The angle that one pixel spans, on a canvas of this height. */
  pixelAngle(height: number): number {
    return (2 * SLOPE) / height;
  }

  /** What lies under the pointer, in the plane that faces the camera and holds the point that it orbits. */
  pointAt({ clientX, clientY }: PointerEvent): Triple<number> | undefined {
    if (!this.controls) return undefined;
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const caster = new Raycaster();
    caster.setFromCamera(
      new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height),
      this.camera,
    );
    const plane = this.flat
      ? new Plane().setFromNormalAndCoplanarPoint(ABOVE, this.ball.center)
      : new Plane().setFromNormalAndCoplanarPoint(this.camera.getWorldDirection(new Vector3()), this.controls.target);
    return caster.ray.intersectPlane(plane, this.scratch)?.toArray();
  }

  dispose(): void {
    this.controls?.dispose();
  }

  /** OrbitControls reads the camera's `up` only when it is made. */
  private hold(leavesDrag: boolean): void {
    this.controls?.dispose();
    this.camera.up.set(0, this.flat ? 1 : 0, this.flat ? 0 : 1);
    const controls = new OrbitControls(this.camera, this.canvas);
    if (this.flat) {
      Object.assign(controls, { enableRotate: false, zoomToCursor: true });
      controls.mouseButtons.LEFT = leavesDrag ? null : MOUSE.PAN;
      controls.touches.ONE = leavesDrag ? null : TOUCH.PAN;
    }
    controls.addEventListener('start', () => (this.moved = true));
    controls.addEventListener('change', this.onChange);
    this.controls = controls;
  }
}
