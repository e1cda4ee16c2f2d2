/** A live plot of each observable against the step, over the latest samples. */

import uPlot from 'uplot';
import { categoryColor } from '../draw/palette.ts';
import type { Sample } from '../feed.ts';
import { element, setText } from './element.ts';
import { figure } from './figure.ts';

const HISTORY = 600;
const MOST_PLOTS = 8;
const HEIGHT = 62;
/** These say when a sample was taken, and would only draw a straight line. */
const CLOCKS = /^(time|step|timestep|frame|i)$/i;

interface Plot {
  readonly chart: uPlot;
  readonly latest: HTMLElement;
  readonly indices: number[];
  readonly values: (number | null)[];
}

export class Plots {
  readonly element = element('section', { hidden: true });
  private readonly plots = new Map<string, Plot>();
  private readonly observer = new ResizeObserver(([{ contentRect }]) => {
    this.width = Math.max(100, contentRect.width);
    for (const { chart } of this.plots.values()) chart.setSize({ width: this.width, height: HEIGHT });
  });
  private width = 240;

  constructor() {
    this.observer.observe(this.element);
  }

  add({ index, values }: Sample): void {
    for (const [name, value] of Object.entries(values)) {
      if (!this.plots.has(name) && this.plots.size < MOST_PLOTS && !CLOCKS.test(name)) this.open(name);
      const plot = this.plots.get(name);
      if (!plot) continue;
      plot.indices.push(index);
      plot.values.push(Number.isFinite(value) ? value : null);
      if (plot.indices.length > HISTORY) for (const column of [plot.indices, plot.values]) column.shift();
      plot.chart.setData([plot.indices, plot.values]);
      setText(plot.latest, figure(value ?? Number.NaN, 5));
    }
  }

  clear(): void {
    for (const { indices, values } of this.plots.values()) indices.length = values.length = 0;
  }

  dispose(): void {
    this.observer.disconnect();
    for (const { chart } of this.plots.values()) chart.destroy();
  }

  private open(name: string): void {
    const color = categoryColor(this.plots.size);
    const latest = element('output', { ariaLabel: name, ariaLive: 'off' });
    const words = name.replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (capital) => ` ${capital.toLowerCase()}`);
    const holder = element('figure', {}, element('figcaption', {}, element('span', {}, words), latest));
    this.element.hidden = false;
    this.element.append(holder);
    const axis = { stroke: '#7f8ba1', font: '10px system-ui, sans-serif', ticks: { show: false }, gap: 3 };
    const grid = { stroke: '#ffffff12', width: 1 };
    const options: uPlot.Options = {
      width: this.width,
      height: HEIGHT,
      padding: [6, 2, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      select: { show: false, left: 0, top: 0, width: 0, height: 0 },
      scales: { x: { time: false }, y: { range: (_, least, most) => around(least, most) } },
      axes: [
        { ...axis, size: 15, space: 60, grid: { show: false }, incrs: WHOLE_STEPS },
        { ...axis, size: 54, space: 14, grid, incrs: (_, __, least, most) => ticksFor(most - least), values: labels },
      ],
      series: [
        {},
        {
          stroke: color,
          width: 1.5,
          fill: `${color}14`,
          fillTo: (chart) => chart.scales.y.min ?? 0,
          points: { show: false },
        },
      ],
    };
    this.plots.set(name, { chart: new uPlot(options, [[], []], holder), latest, indices: [], values: [] });
  }
}

const WHOLE_STEPS = Array.from({ length: 45 }, (_, k) => [1, 2, 5][k % 3] * 10 ** Math.floor(k / 3));

/** uPlot's own ranges and ticks stop short of the sizes that SI units have. */
function around(least: number | null, most: number | null): uPlot.Range.MinMax {
  if (least === null || most === null) return [0, 1];
  const margin = Math.max(0.1 * (most - least), 1e-5 * Math.abs(most)) || 1;
  return [least - margin, most + margin];
}

function ticksFor(span: number): number[] {
  return [0.1, 0.2, 0.5, 1, 2, 5].map((share) => Number((share * 10 ** Math.floor(Math.log10(span))).toPrecision(1)));
}

function labels(_chart: uPlot, ticks: number[], _axis: number, _space: number, apart: number): string[] {
  const largest = Math.max(apart, ...ticks.map(Math.abs));
  return ticks.map((tick) => figure(tick, Math.floor(Math.log10(largest)) - Math.floor(Math.log10(apart)) + 1));
}
