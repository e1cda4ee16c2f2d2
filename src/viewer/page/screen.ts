/** A *screen* is a view's part of the page. It pulls a snapshot from a feed each time that it has drawn the last. */

import { Stage } from '../draw/stage.ts';
import type { Feed, Setup } from '../feed.ts';
import { element, setText } from './element.ts';
import { Panel } from './panel.ts';
import { STYLES } from './styles.ts';

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export class Screen {
  private readonly host = element('div');
  private readonly notice = element('p', { className: 'notice' }, 'Starting…');
  private readonly error = element('pre', { className: 'error', role: 'alert', hidden: true });
  private readonly holder = element('div', { className: 'stage' }, this.notice, this.error);
  private readonly layout = element('div', { className: 'layout' }, this.holder);
  private stage: Stage | undefined;
  private panel: Panel | undefined;
  private disposed = false;
  private onDispose = (): void => {};

  constructor(parent: Element) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    const shadow = this.host.attachShadow({ mode: 'open' });
    shadow.adoptedStyleSheets = [sheet];
    shadow.append(element('div', { className: 'root' }, this.layout));
    parent.append(this.host);
  }

  /** Settles once the first snapshot is drawn, or the screen is disposed. Every failure is shown in the page. */
  watch(opening: Promise<Feed>): Promise<void> {
    return new Promise((drawn, reject) => {
      this.onDispose = drawn;
      this.follow(opening, drawn).catch((error: unknown) => {
        this.say(messageOf(error));
        if (this.panel) this.panel.element.inert = true;
        reject(error as Error);
      });
    });
  }

  dispose(): void {
    if (this.disposed) return;
    this.disposed = true;
    this.panel?.dispose();
    this.stage?.dispose();
    this.host.remove();
    this.onDispose();
  }

  private async follow(opening: Promise<Feed>, drawn: () => void): Promise<void> {
    const feed = await opening;
    if (this.disposed) return;
    const stage = new Stage(this.holder);
    this.stage = stage;
    let setup: Setup | undefined;
    for (;;) {
      const { status, ...arrays } = await feed.pull();
      if (this.disposed) return;
      if (status.setup) {
        setup = status.setup;
        this.panel = new Panel(setup, stage, feed.send);
        this.layout.append(this.panel.element);
        if (setup.followsPointer) reportPointer(stage, feed);
      }
      this.panel?.show(status);
      this.say(status.error);
      if (status.picture) await stage.show(status.picture, arrays, setup?.followsPointer ?? false);
      drawn();
    }
  }

  private say(error: string | undefined): void {
    this.notice.hidden = true;
    this.error.hidden = error === undefined;
    setText(this.error, error ?? '');
  }
}

function reportPointer({ canvas, rig }: Stage, feed: Feed): void {
  const report = (event: PointerEvent): void => {
    const at = event.type === 'pointerleave' ? undefined : rig.pointAt(event);
    feed.send({ type: 'point', at: at ? [...at] : null, pressed: (event.buttons & 1) === 1 });
  };
  for (const type of ['pointermove', 'pointerdown', 'pointerup', 'pointerleave'] as const)
    canvas.addEventListener(type, report);
}
