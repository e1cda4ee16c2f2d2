/** The *stage* is the canvas and all that is drawn on it. It draws only when something has changed. */

import { Scene, WebGLRenderer } from 'three';
import type { Picture, Snapshot } from '../feed.ts';
import { cellOf, Outlines } from './outlines.ts';
import { Rig } from './rig.ts';
import { Shells } from './shells.ts';
import { Spheres } from './spheres.ts';

export const BACKGROUND = '#0b0e14';
const MOST_PIXEL_RATIO = 2;

export class Stage {
  readonly canvas: HTMLCanvasElement;
  readonly rig: Rig;
  private readonly renderer = new WebGLRenderer({ antialias: true, powerPreference: 'high-performance' });
  private readonly scene = new Scene();
  private readonly spheres = new Spheres();
  private readonly shells = new Shells();
  private readonly box = new Outlines('#aab6cc', 0.8, 0.1);
  private readonly borders = new Outlines('#ffffff', 0.5, 0.13);
  private readonly observer: ResizeObserver;
  private radius = 0;
  private magnification = 1;
  private request: number | undefined;
  private drawn: Promise<void> = Promise.resolve();

  /** The canvas fills `holder`. */
  constructor(holder: HTMLElement) {
    this.canvas = this.renderer.domElement;
    this.rig = new Rig(this.canvas, () => void this.redraw());
    this.renderer.setClearColor(BACKGROUND);
    this.scene.add(this.spheres.mesh, this.shells.group, this.box.group, this.borders.group);
    this.canvas.addEventListener('webglcontextrestored', () => void this.redraw());
    holder.prepend(this.canvas);
    this.observer = new ResizeObserver(([{ contentRect }]) => this.resize(contentRect));
    this.observer.observe(holder);
  }

  /** Settles once it is drawn, when the arrays are free again. In a hidden tab that waits until the tab shows. */
  show(picture: Picture, { particles, sizes, surfaces }: Omit<Snapshot, 'status'>, leavesDrag: boolean): Promise<void> {
    this.radius = picture.radius;
    this.spheres.show(picture, particles, sizes);
    this.shells.show(picture.shapes, surfaces);
    this.box.show(picture.box ? [picture.box] : []);
    this.borders.show(picture.tiles?.map(cellOf) ?? []);
    this.rig.follow(picture, leavesDrag);
    return this.redraw();
  }

  showShapes(shown: boolean): void {
    this.shells.group.visible = shown;
    void this.redraw();
  }

  magnify(factor: number): void {
    this.magnification = factor;
    void this.redraw();
  }

  dispose(): void {
    if (this.request !== undefined) cancelAnimationFrame(this.request);
    this.observer.disconnect();
    for (const part of [this.rig, this.spheres, this.shells, this.box, this.borders, this.renderer]) part.dispose();
    // A page may hold only so many contexts, and would keep this one until it is collected.
    this.renderer.forceContextLoss();
  }

  private resize({ width, height }: DOMRectReadOnly): void {
    if (width === 0 || height === 0) return;
    this.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, MOST_PIXEL_RATIO));
    this.rig.resize(width / height);
    // A new size clears the canvas, which would show for one frame.
    this.draw();
  }

  private redraw(): Promise<void> {
    if (this.request !== undefined) return this.drawn;
    this.drawn = new Promise((resolve) => {
      this.request = requestAnimationFrame(() => {
        this.request = undefined;
        this.draw();
        resolve();
      });
    });
    return this.drawn;
  }

  private draw(): void {
    const { uniforms } = this.spheres;
    uniforms.radius.value = this.radius * this.magnification;
    uniforms.pixelAngle.value = this.rig.pixelAngle(this.canvas.height);
    this.rig.focus(uniforms.haze.value);
    this.renderer.render(this.scene, this.rig.camera);
  }
}
