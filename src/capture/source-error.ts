/** A *source error* is a fault in a module that is being transformed, shown with its position and its line. */

/** A module's text, and its path as errors show it. */
export interface SourceModule {
  readonly file: string;
  readonly text: string;
}

/** The text from offset `start` up to offset `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export const LINE_BREAK = /\r\n|\r|\n/;

export class SourceError extends SyntaxError {
  constructor({ file, text }: SourceModule, { start, end }: Span, cause: string, advice?: string | null) {
    const lines = text.slice(0, start).split(LINE_BREAK);
    const before = lines[lines.length - 1];
    const [rest] = text.slice(start).split(LINE_BREAK, 1);
    const number = String(lines.length).padStart(5);
    const underline = before.replace(/[^\t]/g, ' ') + '^'.repeat(Math.max(1, Math.min(end - start, rest.length)));
    super(
      [
        `${file}:${lines.length}:${before.length + 1}: ${cause}`,
        `${number} | ${before}${rest}`,
        `${' '.repeat(number.length)} | ${underline}`,
        ...(advice ? [`   ${advice}`] : []),
      ].join('\n'),
    );
    // The transform's own frames would only hide the user's line.
    this.stack = `${this.name}: ${this.message}`;
  }
}

/** What oxc's parser and transformer both report. */
interface Diagnostic {
  readonly severity: string;
  readonly message: string;
  readonly labels: readonly Span[];
  readonly helpMessage: string | null;
}

export function throwFirstError(module: SourceModule, diagnostics: readonly Diagnostic[]): void {
  const error = diagnostics.find(({ severity }) => severity === 'Error');
  if (error) throw new SourceError(module, error.labels[0] ?? { start: 0, end: 0 }, error.message, error.helpMessage);
}
