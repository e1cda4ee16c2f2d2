/** The command's own way to standard output, which stays open when everyone else's is diverted. */

const write = process.stdout.write.bind(process.stdout);

// A failed write rejects the `print` that made it. With no listener it would also crash the process.
process.stdout.on('error', () => {});

/** Settles once the line is written, so a slow reader holds the run back and a departed one ends it. */
export function print(line: string): Promise<void> {
  return new Promise((resolve, reject) => write(`${line}\n`, (error) => (error ? reject(error) : resolve())));
}

/** Sends what other code prints, such as a scene's `console.log`, to standard error. */
export function reserveOutput(): void {
  process.stdout.write = process.stderr.write.bind(process.stderr);
}

/** Whether the reader has gone, as `head` does when it has had enough. */
export function isClosedPipe(error: unknown): boolean {
  return error instanceof Error && 'code' in error && error.code === 'EPIPE';
}
