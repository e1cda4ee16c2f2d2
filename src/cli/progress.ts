/** The progress bar. It is drawn on standard error, and only if that is a terminal. */

import cliProgress from 'cli-progress';

export class Progress {
  private readonly last: number;
  private readonly start = performance.now();
  private readonly bar = new cliProgress.SingleBar({
    stream: process.stderr,
    format: '{bar} {percentage}%  step {value} of {total}{remaining}',
    barsize: 24,
    barCompleteChar: '█',
    barIncompleteChar: '░',
    clearOnComplete: true,
    // The terminal's modes are left alone, so that Ctrl-C has nothing to put back.
    linewrap: true,
  });

  constructor(last: number) {
    this.last = last;
  }

  show(step: number): void {
    // The bar's own estimate would start afresh each time that it makes way for a report.
    const seconds = Math.ceil(((performance.now() - this.start) / 1000 / step) * (this.last - step));
    const payload = {
      remaining: step > 0 ? `, ${cliProgress.Format.TimeFormat(seconds, { autopaddingChar: '' }, 1)} left` : '',
    };
    if (this.bar.isActive) this.bar.update(step, payload);
    else this.bar.start(this.last, step, payload);
  }

  /** Clears the bar's line for other output. */
  hide(): void {
    this.bar.stop();
  }
}
