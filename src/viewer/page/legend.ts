/** The *legend* says what the colours mean. */

import { categoryColor, SCALE_STOPS } from '../draw/palette.ts';
import type { Coloring } from '../feed.ts';
import { element } from './element.ts';
import { figure } from './figure.ts';

export class Legend {
  readonly element = element('div', { className: 'legend', role: 'group', ariaLabel: 'Legend' });
  private shown = '';

  show(coloring: Coloring): void {
    const key = JSON.stringify(coloring);
    if (key === this.shown) return;
    this.shown = key;
    if (coloring.kind === 'scale') {
      const { field, isMagnitude, low, high } = coloring;
      const ends = high > low ? [low, high] : [low];
      // A narrow scale far from 0 needs more digits to tell its ends apart.
      const extra = high > low ? Math.floor(Math.log10(Math.max(Math.abs(low), Math.abs(high)) / (high - low))) : 0;
      this.element.replaceChildren(
        ...(high > low ? [swatch('bar', `linear-gradient(to right, ${SCALE_STOPS.join()})`)] : []),
        element('span', {}, isMagnitude ? `|${field}|` : field),
        element(
          'span',
          { className: 'ends' },
          ends.map((end) => figure(end, 3 + Math.min(9, Math.max(0, extra)))).join(' to '),
        ),
      );
      return;
    }
    this.element.replaceChildren(
      ...coloring.categories.map(({ color, name }) => element('span', {}, swatch('dot', categoryColor(color)), name)),
      coloring.hasMore ? '…' : '',
    );
  }
}

function swatch(className: string, background: string): HTMLElement {
  const made = element('i', { className });
  made.style.background = background;
  return made;
}
