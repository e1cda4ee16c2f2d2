/** The build bundles `worker.ts` into this string, so that a page has no side file to serve. */

export declare const THREAD_SCRIPT: string;
