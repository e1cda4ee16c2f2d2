/**
 * One worker's part in a run. Thread 0 *leads*: it takes the program's steps, and shares out each launch's chunks.
 * Every thread has a queue of chunks, the same ones each time so that tiles stay in its cache, and helps with the
 * other queues once its own is empty. A launch ends when its chunks are done, not when every thread has come by, so
 * a thread that the system has put to sleep holds up nobody.
 */

import { CANCEL_ADDRESS, STATUS } from '../../compiler/machine.ts';
import { ARRAY_CLASS, type Storage, sizeOf, type TypedArray } from '../../data/layout.ts';
import { advance } from '../../program/steps.ts';
import { JOIN } from '../join.ts';
import { type ChunkFunction, type Place, type Reply, type Request, type Task, type Total, WORD } from './protocol.ts';

/** A few hundred microseconds. Waking a thread takes tens of them, and most waits are shorter than this. */
const SPINS_BEFORE_SLEEP = 50_000;

export class CrewMember {
  private readonly request: Request;
  private readonly functions: readonly ChunkFunction[];
  private readonly buffer: ArrayBufferLike;
  private readonly words: Int32Array;
  private readonly views: Partial<Record<Storage, TypedArray>> = {};
  private readonly reply: Reply = { short: [] };

  constructor(request: Request, functions: readonly ChunkFunction[]) {
    this.request = request;
    this.functions = functions;
    this.buffer = request.memory.buffer;
    this.words = this.view('i32') as Int32Array;
  }

  work(): Reply {
    if (this.request.thread === 0) this.lead();
    else this.follow();
    return this.reply;
  }

  private lead(): void {
    const { words, reply } = this;
    const { steps, tasks, progress, retry, until } = this.request;
    const isSet = (flag: Place): boolean => Boolean(this.view(flag.storage)[flag.address / sizeOf(flag.storage)]);
    let going = !retry || this.launch(tasks[retry.task], retry.chunks.length, true);
    while (going && progress.at < steps.length && !Atomics.load(words, CANCEL_ADDRESS / 4)) {
      const task = advance(steps, progress, isSet);
      if (task) going = this.launch(task, task.chunks, false);
      if (going && until !== undefined && performance.now() > until) {
        reply.paused = true;
        break;
      }
    }
    reply.progress = progress;
    Atomics.store(words, WORD.ended, 1);
    this.wakeFollowers();
  }

  private follow(): void {
    const { words } = this;
    for (;;) {
      const epoch = Atomics.load(words, WORD.epoch);
      if (Atomics.load(words, WORD.ended)) return;
      this.takeChunks();
      this.waitWhile(WORD.epoch, epoch, WORD.sleepers);
    }
  }

  /** Gives whether the program can go on. */
  private launch(task: Task, chunks: number, retrying: boolean): boolean {
    const { words } = this;
    const { threads, retry } = this.request;
    if (chunks === 1 || threads === 1) {
      for (let k = 0; k < chunks; k++) this.runChunk(task, retrying && retry ? retry.chunks[k] : k);
    } else {
      words[WORD.task] = task.index;
      words[WORD.chunks] = chunks;
      words[WORD.retrying] = Number(retrying);
      words[WORD.finishedChunks] = 0;
      for (let t = 0; t < threads; t++)
        Atomics.store(words, WORD.queues + 32 * t, this.startOf(t + 1, chunks) - this.startOf(t, chunks));
      this.wakeFollowers();
      this.takeChunks();
      for (
        let finished = Atomics.load(words, WORD.finishedChunks);
        finished < chunks;
        finished = Atomics.load(words, WORD.finishedChunks)
      ) {
        this.waitWhile(WORD.finishedChunks, finished, WORD.leaderSleeps);
      }
    }
    if (words[WORD.trouble]) {
      this.reply.task = task.index;
      return false;
    }
    for (const total of task.totals) this.finish(total, task.chunks);
    return true;
  }

  /** A chunk is claimed before the task is read. The leader cannot move on while it is held, so the two agree. */
  private takeChunks(): void {
    const { words } = this;
    const { thread, threads, tasks, retry } = this.request;
    let finished = 0;
    for (let turn = 0; turn < threads; turn++) {
      const owner = (thread + turn) % threads;
      const queue = WORD.queues + 32 * owner;
      while (Atomics.load(words, queue) > 0) {
        const left = Atomics.sub(words, queue, 1);
        if (left <= 0) break;
        const k = this.startOf(owner + 1, words[WORD.chunks]) - left;
        this.runChunk(tasks[words[WORD.task]], words[WORD.retrying] && retry ? retry.chunks[k] : k);
        finished++;
      }
    }
    if (finished === 0) return;
    Atomics.add(words, WORD.finishedChunks, finished);
    if (Atomics.load(words, WORD.leaderSleeps)) Atomics.notify(words, WORD.finishedChunks);
  }

  private startOf(thread: number, chunks: number): number {
    return Math.ceil((thread * chunks) / this.request.threads);
  }

  /** Chunks below a failed one still run, so the error that is reported does not depend on the threads. */
  private runChunk(task: Task, chunk: number): void {
    const { reply, words } = this;
    if (words[CANCEL_ADDRESS / 4]) words[WORD.trouble] = 1;
    if (words[CANCEL_ADDRESS / 4] || (reply.failure && reply.failure.chunk < chunk)) return;
    const status = this.functions[task.code](task.args, chunk, this.request.thread);
    if (status === STATUS.done) return;
    words[WORD.trouble] = 1;
    if (status === STATUS.shortage) reply.short.push(chunk);
    if (status > 0) reply.failure = { chunk, status };
  }

  private finish({ address, storage, joiner, identity, partials, stride }: Total, chunks: number): void {
    const doubles = this.view('f64');
    const join = JOIN[joiner];
    let total = identity;
    for (let k = 0; k < chunks; k++) total = join(total, doubles[partials / 8 + k * stride]);
    this.view(storage)[address / sizeOf(storage)] = total;
  }

  private wakeFollowers(): void {
    Atomics.add(this.words, WORD.epoch, 1);
    if (Atomics.load(this.words, WORD.sleepers)) Atomics.notify(this.words, WORD.epoch);
  }

  private waitWhile(word: number, value: number, sleepers: number): void {
    const { words } = this;
    for (let spin = 0; spin < SPINS_BEFORE_SLEEP; spin++) if (Atomics.load(words, word) !== value) return;
    Atomics.add(words, sleepers, 1);
    Atomics.wait(words, word, value);
    Atomics.sub(words, sleepers, 1);
  }

  private view(storage: Storage): TypedArray {
    this.views[storage] ??= new ARRAY_CLASS[storage](this.buffer, 0, this.buffer.byteLength / sizeOf(storage));
    return this.views[storage];
  }
}
