/** The *panel* is everything beside the canvas: the buttons, the choice of colour, the sliders and the plots. */

import type { Stage } from '../draw/stage.ts';
import type { Command, Picture, Setup, Status } from '../feed.ts';
import { element, setText } from './element.ts';
import { figure } from './figure.ts';
import { Legend } from './legend.ts';
import { Plots } from './plots.ts';
import { Sliders } from './sliders.ts';

const LIMITS = [1, 3, 10, 30, 100, 300, 1000];
const RATE_MS = 1000;

export class Panel {
  readonly element: HTMLElement;
  private readonly setup: Setup;
  private readonly detail = element('p');
  private readonly play = element('button', { className: 'main' });
  private readonly index = element('output', { ariaLive: 'off' });
  private readonly rate = element('span');
  private readonly limit = element('select', { ariaLabel: 'Speed' });
  private readonly field = element('select', { ariaLabel: 'Colour' });
  private readonly borders = element('input', { type: 'checkbox' });
  private readonly bordersRow = row('Tile borders', this.borders);
  private readonly shapes = element('input', { type: 'checkbox', checked: true });
  private readonly shapesRow = row('Shapes', this.shapes);
  private readonly legend = new Legend();
  private readonly sliders: Sliders;
  private readonly plots = new Plots();
  private last: Status | undefined;
  /** Where the rate is measured from. */
  private mark: { time: number; index: number } | undefined;

  constructor(setup: Setup, stage: Stage, send: (command: Command) => void) {
    this.setup = setup;
    this.sliders = new Sliders(setup.controls, (control, value) => send({ type: 'set', control, value }));
    this.index.ariaLabel = setup.unit;
    this.play.onclick = () => send({ type: this.last?.running ? 'pause' : 'play' });
    this.limit.onchange = () => send({ type: 'limit', rate: Number(this.limit.value) || null });
    this.field.onchange = () => send({ type: 'color', field: this.field.value });
    this.borders.onchange = () => send({ type: 'borders', shown: this.borders.checked });
    this.shapes.onchange = () => stage.showShapes(this.shapes.checked);
    const size = element('input', { type: 'range', min: '-2', max: '2', step: '0.02', value: '0' });
    size.oninput = () => stage.magnify(2 ** size.valueAsNumber);
    const buttons = [
      this.play,
      element('button', { onclick: () => send({ type: 'step' }) }, 'Step'),
      element(
        'button',
        { onclick: () => send({ type: 'restart' }), hidden: !setup.canRestart },
        setup.unit === 'frame' ? 'Replay' : 'Restart',
      ),
      element('button', { onclick: () => stage.rig.frame(), title: 'Show the whole system' }, 'Fit'),
    ];
    this.element = element(
      'aside',
      {},
      element(
        'section',
        {},
        element('h1', {}, setup.title),
        this.detail,
        element('div', { className: 'buttons' }, ...buttons),
        element('div', { className: 'clock' }, element('span', {}, `${setup.unit} `, this.index), this.rate),
      ),
      element(
        'section',
        {},
        row('Colour', this.field),
        this.legend.element,
        row('Size', size),
        row('Speed', this.limit),
        this.bordersRow,
        this.shapesRow,
      ),
      this.sliders.element,
      this.plots.element,
    );
  }

  show(status: Status): void {
    const { picture, running, limit, sample } = status;
    const { last } = this;
    setText(this.play, running ? 'Pause' : 'Play');
    this.sliders.show(status.values);
    if (limit !== last?.limit) {
      const rates = [...new Set(limit === null ? LIMITS : [...LIMITS, limit])].sort((a, b) => b - a);
      const limited = rates.map((rate) => new Option(`${figure(rate)} ${this.setup.unit}s/s`, `${rate}`));
      this.limit.replaceChildren(new Option('full', ''), ...limited);
      this.limit.value = `${limit ?? ''}`;
    }
    if (picture) this.showPicture(picture, running, last?.picture);
    if (sample) this.plots.add(sample);
    this.last = status;
  }

  dispose(): void {
    this.plots.dispose();
  }

  private showPicture(picture: Picture, running: boolean, before: Picture | undefined): void {
    const { count, index, fields, coloring, tiles } = picture;
    const { detail, unit } = this.setup;
    setText(this.detail, `${count.toLocaleString('en')} particle${count === 1 ? '' : 's'} · ${detail}`);
    setText(this.index, index.toLocaleString('en'));
    // Inputs are touched only on a change, or a snapshot would undo a choice that the player has not yet seen.
    const hasOtherFields = fields.join() !== before?.fields.join();
    if (hasOtherFields) this.field.replaceChildren(...fields.map((field) => new Option(field, field)));
    if (hasOtherFields || coloring.field !== before?.coloring.field) this.field.value = coloring.field;
    if (!before || !tiles !== !before.tiles) this.borders.checked = tiles !== undefined;
    this.bordersRow.hidden = unit === 'frame';
    this.shapesRow.hidden = picture.shapes.length === 0;
    this.legend.show(coloring);

    const time = performance.now();
    if (picture.take !== before?.take) this.plots.clear();
    if (!running || picture.take !== before?.take || !this.mark) {
      this.mark = running ? { time, index } : undefined;
      setText(this.rate, '');
    } else if (time - this.mark.time > RATE_MS) {
      setText(this.rate, `${figure((1000 * (index - this.mark.index)) / (time - this.mark.time))} ${unit}s/s`);
      this.mark = { time, index };
    }
  }
}

function row(name: string, input: HTMLElement): HTMLElement {
  return element('label', { className: 'row' }, element('span', {}, name), input);
}
