/** A slider, or a checkbox, for each control. The parts of a vector or a table fold away under its name. */

import type { Control } from '../feed.ts';
import { element } from './element.ts';

const NOTCHES = 200;

export class Sliders {
  readonly element = element('section', {}, element('h2', {}, 'Parameters'));
  private readonly setters: ((value: number | boolean) => void)[] = [];
  private readonly shown: (number | boolean)[] = [];

  constructor(controls: readonly Control[], change: (control: number, value: number | boolean) => void) {
    const groups = new Map<string, HTMLElement>();
    this.element.hidden = controls.length === 0;
    for (const [index, control] of controls.entries()) {
      const { parameter, part } = control;
      if (part && !groups.has(parameter))
        groups.set(parameter, element('details', {}, element('summary', {}, parameter)));
      (groups.get(parameter) ?? this.element).append(this.row(control, (value) => change(index, value)));
    }
    this.element.append(...groups.values());
  }

  /** Follows changes made elsewhere: by the page's own code, or in another tab. */
  show(values: readonly (number | boolean)[]): void {
    for (const [index, value] of values.entries()) {
      if (value !== this.shown[index]) this.setters[index](value);
      this.shown[index] = value;
    }
  }

  private row({ parameter, part, range }: Control, change: (value: number | boolean) => void): HTMLElement {
    const ariaLabel = parameter + part;
    const name = element('span', { title: ariaLabel }, part || parameter);
    if (!range) {
      const box = element('input', { type: 'checkbox', ariaLabel, onchange: () => change(box.checked) });
      this.setters.push((value) => (box.checked = value === true));
      return element('label', { className: 'row' }, name, box);
    }
    const { min, max, step = Number(((max - min) / NOTCHES).toPrecision(6)) } = range;
    const slider = element('input', { type: 'range', ariaLabel, min: `${min}`, max: `${max}`, step: `${step}` });
    // Any number can be typed, also beyond the slider's ends.
    const typed = element('input', { type: 'number', ariaLabel, step: 'any' });
    const set = (value: number | boolean): void => {
      if (!slider.matches(':active')) slider.value = String(value);
      typed.value = String(Number(Number(value).toPrecision(4)));
    };
    slider.oninput = () => {
      set(slider.valueAsNumber);
      change(slider.valueAsNumber);
    };
    typed.onchange = () => {
      if (Number.isFinite(typed.valueAsNumber)) change(typed.valueAsNumber);
    };
    this.setters.push(set);
    return element('div', { className: 'row' }, name, slider, typed);
  }
}
