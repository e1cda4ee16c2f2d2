/**
 * A *player* moves a reel on, whether or not anything is drawn, and answers feeds. One loop does all its work, so a
 * parameter changes, and a snapshot is taken, only between two batches of steps. It runs in a page and in Node alike.
 */

import type { Command, Feed, Picture, Sample, Setup, Snapshot } from '../feed.ts';
import type { ViewOptions } from '../options.ts';
import { type BoundControl, controlsOf } from './controls.ts';
import { Pace } from './pace.ts';
import { joined, Placement } from './placement.ts';
import type { Reel } from './reel.ts';
import type { Scenery, ShapePicture } from './scenery.ts';
import { Watcher } from './watcher.ts';

const FRAMES_PER_SECOND = 30;
/** Observing costs about a step. While a simulation runs it is done this seldom, and takes a tenth of the time at most. */
const SAMPLE_MS = 100;

/** Words an error for the page. */
export type Explain = (error: unknown) => string;

/** It owns the reel, even if this fails. It starts to play when it has given its first snapshot. */
export async function openPlayer(reel: Reel, options: ViewOptions, explain: Explain): Promise<Player> {
  try {
    const { colorBy = await telltaleField(reel) } = options;
    requireField(reel, colorBy);
    return new Player(reel, { ...options, colorBy }, new Placement(await reel.read('position'), reel.box), explain);
  } catch (error) {
    await reel.close();
    throw error;
  }
}

export class Player {
  private readonly reel: Reel;
  private readonly options: ViewOptions & { colorBy: string };
  private readonly placement: Placement;
  private readonly explain: Explain;
  private readonly controls: BoundControl[];
  private readonly pace: Pace;
  private readonly watchers = new Set<Watcher>();
  /** What waits for the batch to end. A later change to the same thing replaces an earlier one. */
  private readonly changes = new Map<string | number, () => void | Promise<void>>();
  private readonly finished: Promise<void>;
  private scenery: Scenery | undefined;
  private running: boolean;
  private stepsAsked = 0;
  private take = 0;
  private hasBegun = false;
  private isShown = false;
  private hasEnded = false;
  private closed = false;
  private error: string | undefined;
  private sample: Sample | undefined;
  private sampleDue = 0;
  private shapesMs = 0;
  private wake = (): void => {};

  constructor(reel: Reel, options: ViewOptions & { colorBy: string }, placement: Placement, explain: Explain) {
    this.reel = reel;
    this.options = options;
    this.placement = placement;
    this.explain = explain;
    this.controls = controlsOf(reel.forces, options.sliders);
    this.pace = new Pace(options.stepsPerSecond ?? (reel.unit === 'frame' ? FRAMES_PER_SECOND : null));
    this.running = !options.paused;
    this.finished = this.play();
  }

  /** The feed's `send` throws for a command that does not fit this player. */
  connect(): Feed {
    const watcher = new Watcher(this.options.colorBy, this.options.tileBorders ?? false);
    this.watchers.add(watcher);
    return {
      pull: () =>
        new Promise((deliver) => {
          watcher.deliver = deliver;
          this.wake();
        }),
      send: (command) => {
        this.obey(command, watcher);
        this.wake();
      },
      close: async () => void this.watchers.delete(watcher),
    };
  }

  /** Waits for the batch that is under way, and closes the reel. */
  close(): Promise<void> {
    this.closed = true;
    this.wake();
    return this.finished;
  }

  private obey(command: Command, watcher: Watcher): void {
    switch (command.type) {
      case 'play':
      case 'step':
        this.error = undefined;
        this.running = command.type === 'play';
        if (command.type === 'step') this.stepsAsked++;
        else if (this.hasEnded) this.changes.set('restart', () => this.restart());
        break;
      case 'pause':
        this.running = false;
        break;
      case 'restart':
        this.changes.set('restart', () => this.restart());
        break;
      case 'limit':
        this.pace.limit = command.rate;
        break;
      case 'color':
        // A trajectory may have moved on to a frame with other fields.
        if (this.reel.unit === 'step') requireField(this.reel, command.field);
        watcher.field = command.field;
        break;
      case 'borders':
        watcher.borders = command.shown;
        break;
      case 'set': {
        const bound = this.controls.at(command.control);
        if (!bound || typeof command.value !== (bound.control.range ? 'number' : 'boolean'))
          throw new TypeError(`there is no control ${command.control} that takes ${command.value}`);
        this.changes.set(command.control, () => bound.set(command.value));
        break;
      }
      case 'point': {
        const pointer = command.at
          ? { position: this.placement.toScene(command.at), pressed: command.pressed }
          : undefined;
        this.changes.set('point', () => this.options.onPointer?.(pointer));
        return;
      }
    }
    this.markStale();
  }

  private async play(): Promise<void> {
    while (!this.closed) {
      const woken = new Promise<void>((wake) => (this.wake = wake));
      let waitMs = 0;
      try {
        await this.applyChanges();
        await this.answer();
        waitMs = await this.advance();
      } catch (error) {
        this.fail(error);
      }
      if (waitMs <= 0) continue;
      const timer = waitMs < Infinity ? setTimeout(this.wake, Math.min(waitMs, 1000)) : undefined;
      await woken;
      clearTimeout(timer);
    }
    await this.reel.close();
  }

  private async applyChanges(): Promise<void> {
    for (const [key, change] of this.changes) {
      this.changes.delete(key);
      await change();
      if (key !== 'point') this.markStale();
    }
  }

  private async restart(): Promise<void> {
    if (!this.reel.restart) return;
    await this.reel.restart();
    this.take++;
    this.stepsAsked = 0;
    this.hasEnded = this.isShown = false;
    this.error = this.sample = undefined;
  }

  /** Runs a batch if one is due. Gives how long to wait before the next, unless something happens. */
  private async advance(): Promise<number> {
    const { reel, pace } = this;
    const mayMove = this.hasBegun && (this.isShown || reel.unit === 'step');
    if (this.closed || !mayMove || !(this.running || this.stepsAsked > 0)) return Infinity;
    if (this.changes.has('restart')) return 0;
    let moved: boolean;
    if (this.stepsAsked > 0) {
      this.stepsAsked--;
      moved = await reel.advance(1);
    } else {
      const { waitMs } = pace;
      if (waitMs > 0) return waitMs;
      moved = await pace.run(reel.unit === 'frame' ? 1 : Infinity, (count) => reel.advance(count));
    }
    this.isShown = false;
    this.hasEnded = !moved;
    this.running &&= moved;
    this.markStale();
    return 0;
  }

  private async answer(): Promise<void> {
    for (const watcher of this.watchers) {
      const { deliver } = watcher;
      if (!deliver || !watcher.stale) continue;
      watcher.deliver = undefined;
      watcher.stale = false;
      // A command that arrives during the reads belongs to the next snapshot.
      const running = this.running;
      await this.observe(running).catch((error: unknown) => this.fail(error));
      const seen = await this.look(watcher).catch((error: unknown) => {
        this.fail(error);
        return undefined;
      });
      const status = {
        setup: watcher.isNew ? this.setup() : undefined,
        picture: seen?.picture,
        running: running && this.error === undefined,
        limit: this.pace.limit,
        values: this.controls.map((control) => control.get()),
        sample: watcher.lastSample === this.sample ? undefined : this.sample,
        error: this.error,
      };
      watcher.isNew = false;
      watcher.lastSample = this.sample;
      this.hasBegun = this.isShown = true;
      deliver({ status, particles: watcher.particles, sizes: watcher.sizes, surfaces: seen?.surfaces ?? [] });
    }
  }

  private async look(watcher: Watcher): Promise<{ picture: Picture; surfaces: Snapshot['surfaces'] }> {
    const start = performance.now();
    const picture = await watcher.look(this.reel, this.placement, this.options.radius);
    const middle = performance.now();
    const shapes = await this.lookAtShapes(picture);
    const shapesMs = performance.now() - middle;
    // A contour that is made only now and then says nothing of the next snapshot.
    this.pace.snapshotMs = middle - start + Math.min(shapesMs, this.shapesMs);
    this.shapesMs = shapesMs;
    const surfaces = shapes.map(({ surface }, k) => (surface === watcher.lastSurfaces[k] ? undefined : surface));
    watcher.lastSurfaces = shapes.map(({ surface }) => surface);
    const { focus } = this.options;
    const bounds = focus
      ? this.placement.inView(focus)
      : shapes.reduce((all, shape) => joined(all, shape.bounds), picture.bounds);
    return { picture: { ...picture, bounds, take: this.take, shapes: shapes.map(({ placing }) => placing) }, surfaces };
  }

  private async lookAtShapes({ bounds, box }: Pick<Picture, 'bounds' | 'box'>): Promise<ShapePicture[]> {
    const { setting } = this.reel;
    const { shapes = setting?.walls, region } = this.options;
    if (!setting || !shapes?.length) return [];
    this.scenery ??= new (await import('./scenery.ts')).Scenery(setting.device, this.placement, region);
    return this.scenery.look(shapes, setting.time, bounds, box !== undefined);
  }

  private async observe(running: boolean): Promise<void> {
    const { reel, sample } = this;
    const start = performance.now();
    if (this.error !== undefined || sample?.index === reel.index) return;
    if (sample && running && reel.unit === 'step' && start < this.sampleDue) return;
    const values = await reel.observe();
    this.sample = { index: reel.index, values };
    this.sampleDue = start + Math.max(SAMPLE_MS, 10 * (performance.now() - start));
  }

  private setup(): Setup {
    const { detail, unit, restart } = this.reel;
    return {
      title: this.options.title ?? 'Tilework',
      detail,
      unit,
      canRestart: restart !== undefined,
      followsPointer: this.options.onPointer !== undefined,
      controls: this.controls.map(({ control }) => control),
    };
  }

  /** The first error stays, since later ones follow from it. */
  private fail(error: unknown): void {
    this.running = false;
    this.stepsAsked = 0;
    if (this.error !== undefined) return;
    this.error = this.explain(error);
    this.markStale();
  }

  private markStale(): void {
    for (const watcher of this.watchers) watcher.stale = true;
  }
}

function requireField({ fields }: Reel, field: string): void {
  if (!fields.includes(field))
    throw new TypeError(`there is no field '${field}' to colour by; the fields are: ${fields.join(', ')}`);
}

async function telltaleField(reel: Reel): Promise<string> {
  const types = await reel.read('type');
  for (let row = 1; row < types.length; row++) if (types[row] !== types[0]) return 'type';
  return reel.fields.includes('velocity') ? 'velocity' : 'type';
}
