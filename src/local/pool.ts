import { type ChildProcess, fork } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { StoppedError } from '../errors.js';
import type { Reply, Setup } from './child.js';

interface Task<Item, Output> {
  readonly item: Item;
  readonly size: number;
  readonly resolve: (output: Output) => void;
  readonly reject: (error: Error) => void;
}

interface Member<Item, Output> {
  readonly child: ChildProcess;
  /** Sent and not yet answered, oldest first. */
  readonly jobs: Task<Item, Output>[][];
}

/** Each process holds the weights, so further cores become threads inside them. */
const MOST_PROCESSES = 4;
/** One to compute and one waiting, so that a process never waits for this one. */
const JOBS_IN_FLIGHT = 2;
const JOB_MS = 300;
const MOST_ITEMS = 256;
/** In characters: what an item costs besides its text, and the size of the first job. */
const ITEM_SIZE = 40;
const FIRST_JOB_SIZE = 2000;

/**
 * Shares work among child processes, which start as they are needed. Not threads: the native runtime blocks the
 * thread that calls it and cannot be stopped in a call, while a process can be ended at once.
 */
export class Pool<Item, Output> {
  readonly #processes = Math.min(MOST_PROCESSES, availableParallelism());
  readonly #members: Member<Item, Output>[] = [];
  readonly #waiting: Task<Item, Output>[] = [];
  #jobSize = FIRST_JOB_SIZE;
  #isScheduled = false;
  #ended: Error | undefined;

  readonly #abort = (): void => this.#end(this.signal?.reason as Error);

  constructor(
    private readonly setup: Setup,
    private readonly signal: AbortSignal | undefined,
  ) {
    signal?.addEventListener('abort', this.#abort);
    if (signal?.aborted) this.#abort();
  }

  /** How many open items keep every process busy. */
  get capacity(): number {
    return this.#processes * (JOBS_IN_FLIGHT + 1) * Math.min(MOST_ITEMS, Math.ceil(this.#jobSize / ITEM_SIZE));
  }

  run(item: Item, characters: number): Promise<Output> {
    if (this.#ended) return Promise.reject(this.#ended);
    if (!this.#isScheduled) setImmediate(() => this.#dispatch());
    this.#isScheduled = true;
    return new Promise((resolve, reject) =>
      this.#waiting.push({ item, size: characters + ITEM_SIZE, resolve, reject }),
    );
  }

  close(): void {
    this.#end(new StoppedError('The local model was closed.'));
  }

  /** Ends the processes. Open and later items are rejected with `reason`. */
  #end(reason: Error): void {
    this.signal?.removeEventListener('abort', this.#abort);
    this.#ended ??= reason;
    const members = this.#members.splice(0);
    for (const { child } of members) child.kill('SIGKILL');
    for (const task of [...members.flatMap(({ jobs }) => jobs.splice(0).flat()), ...this.#waiting.splice(0)])
      task.reject(this.#ended);
  }

  #dispatch(): void {
    this.#isScheduled = false;
    while (this.#waiting.length > 0) {
      const member = this.#leastBusy();
      if (member.jobs.length >= JOBS_IN_FLIGHT) return;
      const job = this.#nextJob();
      member.jobs.push(job);
      member.child.ref();
      member.child.send(
        job.map(({ item }) => item),
        () => {},
      );
    }
  }

  #leastBusy(): Member<Item, Output> {
    const [best] = this.#members.toSorted((a, b) => a.jobs.length - b.jobs.length);
    return best && (best.jobs.length === 0 || this.#members.length === this.#processes) ? best : this.#start();
  }

  #nextJob(): Task<Item, Output>[] {
    let size = 0;
    const end = this.#waiting.findIndex(
      (task, at) => at === MOST_ITEMS || ((size += task.size) > this.#jobSize && at > 0),
    );
    return this.#waiting.splice(0, end === -1 ? this.#waiting.length : end);
  }

  #start(): Member<Item, Output> {
    const child = fork(new URL('./child.js', import.meta.url), {
      execArgv: [],
      env: { ...process.env, ORT_DISABLE_TELEMETRY: '1' },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const member: Member<Item, Output> = { child, jobs: [] };
    const fail = (reason: string): void => this.#end(new StoppedError(`The local model stopped: ${reason}`));
    child.on('error', (error) => fail(error.message));
    child.on('exit', (code, signal) => fail(`its process ended with ${signal ?? code}. Is memory short?`));
    child.on('message', (reply: Reply<Output>) =>
      'error' in reply ? fail(reply.error) : this.#receive(member, reply),
    );
    child.channel?.unref();
    child.send({ setup: this.setup, threads: Math.floor(availableParallelism() / this.#processes) }, () => {});
    this.#members.push(member);
    return member;
  }

  #receive({ child, jobs }: Member<Item, Output>, { outputs, ms }: { outputs: Output[]; ms: number }): void {
    const job = jobs.shift() ?? [];
    if (jobs.length === 0) child.unref();
    const size = job.reduce((sum, task) => sum + task.size, 0);
    this.#jobSize = Math.ceil((this.#jobSize + (size * JOB_MS) / Math.max(1, ms)) / 2);
    this.#dispatch();
    job.forEach((task, at) => task.resolve(outputs[at] as Output));
  }
}
