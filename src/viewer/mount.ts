/** A *view* draws particles in an element of a page, with the controls to run them. */

import type { Device } from '../devices/device.ts';
import { createSimulation } from '../particles/create-simulation.ts';
import type { Scene } from '../particles/scene.ts';
import type { Simulation } from '../particles/simulation.ts';
import type { Command } from './feed.ts';
import { type ViewOptions, viewOptions } from './options.ts';
import { messageOf, Screen } from './page/screen.ts';
import { openPlayer } from './play/player.ts';
import { type SimulationReel, simulationReel } from './play/simulation-reel.ts';
import { openSocketFeed } from './socket-feed.ts';

export interface MountOptions extends ViewOptions {
  /** What a scene runs on. The default is a new device with the default options. */
  readonly device?: Device;
}

export interface View {
  /** Settles once the first picture is drawn. If it rejects, the page shows the error too. */
  readonly ready: Promise<void>;
  /** There is none until the scene has started, and Restart makes another. */
  readonly simulation: Simulation | undefined;
  play(): void;
  pause(): void;
  /** Pauses, and takes one step. */
  step(): void;
  /** Takes the view out of the page, and disposes a simulation that it made. One that it was given is left, at rest. */
  dispose(): Promise<void>;
}

/**
 * Adds a view to `parent`, which it fills, and runs a scene or a simulation in it.
 *
 * @example
 * const view = mountView(document.querySelector('#view'), myScene, { colorBy: 'tile', tileBorders: true });
 */
export function mountView(parent: Element | null, subject: Scene | Simulation, options: MountOptions = {}): View {
  if (!(parent instanceof Element)) throw new TypeError(`mountView takes an element first, not ${String(parent)}`);
  if (typeof subject !== 'object' || subject === null || subject instanceof Promise)
    throw new TypeError('mountView takes a scene or a simulation second, or what a promise of one gives');
  const { device, ...others } = options;
  const settings = viewOptions(others, 'mountView');
  if (device && 'observe' in subject) throw new TypeError('mountView: a simulation has its device already');

  let reel: SimulationReel | undefined;
  const opening = (async () => {
    const start = (): Promise<Simulation> => createSimulation(subject as Scene, { device });
    reel = await ('observe' in subject ? simulationReel(subject) : simulationReel(await start(), start));
    return openPlayer(reel, settings, messageOf);
  })();
  const feed = opening.then((player) => player.connect());
  const screen = new Screen(parent);
  const ready = screen.watch(feed);
  // A failure to start is reported once, by `ready`.
  const send = (command: Command): void => void feed.then((open) => open.send(command), ignore);
  const close = (): Promise<void> => opening.then((player) => player.close(), ignore);
  return {
    ready,
    get simulation() {
      return reel?.simulation;
    },
    play: () => send({ type: 'play' }),
    pause: () => send({ type: 'pause' }),
    step: () => send({ type: 'step' }),
    dispose() {
      screen.dispose();
      return close();
    },
  };
}

/** @internal The page of `tilework view`. */
export function connectView(parent: Element, url: string | URL): Promise<void> {
  return new Screen(parent).watch(openSocketFeed(url));
}

function ignore(): void {}
