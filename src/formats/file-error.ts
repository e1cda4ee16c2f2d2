/** A *file error* is a file that cannot be read or written. Its message is `file:line: cause`, or `file: cause`. */

export class FileError extends Error {
  override readonly name = 'FileError';
  /** The path, the URL or the name of the source. */
  readonly file: string;
  /** Counts from 1. There is none when the file itself is out of reach. */
  readonly line: number | undefined;

  constructor(file: string, line: number | undefined, reason: string, options?: ErrorOptions) {
    super(`${file}${line === undefined ? '' : `:${line}`}: ${reason}`, options);
    this.file = file;
    this.line = line;
  }
}

/** Puts a failure of the file system or the network in plain words, and keeps the original as the cause. */
export function accessError(file: string, action: 'read' | 'write', cause: unknown): FileError {
  return new FileError(file, undefined, `cannot ${action} it: ${describe(cause, action)}`, { cause });
}

/** Quotes text for a message: short, and with nothing in it that a terminal would act on. */
export function quote(text: string): string {
  const shown = text.length > 60 ? `${text.slice(0, 60)}...` : text;
  return `"${shown.replace(/\s/g, ' ').replace(/\p{C}/gu, '\ufffd')}"`;
}

function describe(cause: unknown, action: 'read' | 'write'): string {
  if (!(cause instanceof Error)) return String(cause);
  switch ('code' in cause ? cause.code : undefined) {
    case 'ENOENT':
      return action === 'read' ? 'there is no such file' : 'its folder does not exist';
    case 'EISDIR':
      return 'it is a directory';
    case 'EACCES':
      return 'permission is denied';
    case 'ENOSPC':
      return 'the disk is full';
    default:
      // `fetch` says only "fetch failed", and keeps the reason one level down.
      return cause.cause instanceof Error ? `${cause.message} (${cause.cause.message})` : cause.message;
  }
}
