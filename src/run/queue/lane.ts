import { hash, randomUUID } from 'node:crypto';
import type { Queue } from 'bullmq';
import { messageOf } from '../../errors.js';
import { stateKey } from '../cache/keys.js';
import { type Halt, stopFailure } from '../halt.js';
import { failed, HALTED, type Request, type WireQuestion } from '../model.js';
import type { Notify } from '../options.js';
import type { Seat } from '../seat.js';
import { sleep } from '../sleep.js';
import { dropLane } from './leftovers.js';
import type { Link } from './link.js';
import { type Batch, type Form, type Invitation, KEPT_MS, type Reply, type Report, type Ticket } from './protocol.js';
import { Turnout } from './turnout.js';

export interface LaneOptions {
  readonly link: Link;
  readonly seat: Seat;
  /** The set in which a later run finds the lane, should this one die. */
  readonly registry: string;
  readonly halt: Halt;
  readonly notify: Notify;
  readonly hear: (reply: Reply) => void;
  readonly terms: () => Omit<Invitation, 'kind' | 'lane'>;
}

const ROUND_MS = 1000;
const GATHER_MS = 5;
const LEISURE_MS = 100;
// Just within the time that a run gives its requests to land.
const LANDING_MS = 9500;
const RENEWAL_MS = 30_000;
// A job fails only when Redis refuses its worker, and is then left to another.
const JOB_OPTIONS = { removeOnComplete: true, attempts: 1000, backoff: 1000 };

/** One run's way to one model: a BullMQ queue of its own, so that only workers with that very model take its jobs. */
export class Lane {
  /** Once set, every request has been answered or handed back. */
  isOver = false;
  readonly #options: LaneOptions;
  readonly #id = randomUUID();
  readonly #turnout: Turnout;
  readonly #jobs: Queue<Batch>;
  readonly #open = new Map<string, { request: Request; resolve: (report: Report) => void }>();
  readonly #forms = new WeakMap<readonly WireQuestion[], { name: string; json: string }>();
  readonly #registered: Promise<unknown>;
  #unsent: string[] = [];
  #collected: string[] = [];
  #nextId = 0;
  #ending: Promise<void> | undefined;
  /** Whether Redis holds nothing of it that a later run would want. */
  #isSpent = false;

  constructor(options: LaneOptions) {
    const { link, registry, halt } = options;
    this.#options = options;
    this.#turnout = new Turnout(options);
    this.#jobs = link.jobsOf(this.#id);
    this.#registered = link
      .listen(this.#id, (message: Reply | Report[]) => this.#receive(message))
      .then(() => link.redis.sadd(registry, this.#id));
    halt.signal.addEventListener('abort', () => void this.end());
    this.#guard(this.#attend());
  }

  get capacity(): number {
    return this.#turnout.capacity;
  }

  send(request: Request): Promise<Report> {
    const id = String(this.#nextId++);
    if (this.#unsent.push(id) === 1) this.#guard(this.#gather().then(() => this.#enqueue()));
    return new Promise((resolve) => this.#open.set(id, { request, resolve }));
  }

  /** Withdraws what has not been sent, collects the rest, and clears the lane out of Redis. */
  end(): Promise<void> {
    this.#ending ??= this.#land().catch((error: unknown) => this.#fail(error));
    return this.#ending;
  }

  /** Clears it out once more, as Redis may have been down at its end, or have brought it back from a snapshot. */
  async sweep(): Promise<void> {
    const { link, registry } = this.#options;
    if (this.#isSpent) await dropLane(link, registry, this.#id).catch(() => {});
  }

  async #attend(): Promise<void> {
    const { link, halt } = this.#options;
    let { breaks } = link;
    let roundsToRenewal = Number.POSITIVE_INFINITY;
    for (; !this.isOver && !halt.failure; await sleep(ROUND_MS, halt.signal)) {
      this.#turnout.nextRound();
      // Jobs or messages may have been lost, so the run moves to a new lane, once the workers have reconnected too.
      if (link.breaks !== breaks) [breaks, roundsToRenewal] = [link.breaks, 2];
      else if (link.isUp && --roundsToRenewal === 0) void this.end();
      if (!link.isUp || this.#ending || Number.isFinite(roundsToRenewal)) continue;
      // Not awaited, as the rounds must go on while Redis does not answer.
      this.#guard(this.#invite());
    }
  }

  async #invite(): Promise<void> {
    const { link, registry, terms } = this.#options;
    const { rows, reports } = link.keysOf(this.#id);
    const { breaks } = link;
    await this.#registered;
    const [isRegistered] = await link.transact((commands) =>
      commands
        .sismember(registry, this.#id)
        .pexpire(registry, KEPT_MS)
        .pexpire(rows, KEPT_MS)
        .pexpire(reports, KEPT_MS),
    );
    if (!isRegistered || this.#ending) return this.end();
    // To workers, an invitation vouches that the lane has come through no break.
    if (link.breaks !== breaks) return;
    this.#turnout.listeners = await link.call({ kind: 'serve', lane: this.#id, ...terms() }, this.#id);
  }

  /** While workers have plenty, waiting for a fuller job costs nothing. */
  async #gather(): Promise<void> {
    const deadline = performance.now() + LEISURE_MS;
    const hasPlenty = (): boolean => this.#open.size - this.#unsent.length > this.#turnout.room;
    do await sleep(GATHER_MS);
    while (hasPlenty() && this.#unsent.length < this.#turnout.jobSize && performance.now() < deadline);
  }

  async #enqueue(): Promise<void> {
    const { link, seat } = this.#options;
    await this.#registered;
    const ids = this.#unsent.splice(0);
    if (this.#ending) return;
    const fields: Record<string, string> = {};
    const batches: Batch[] = [];
    const filling = new Map<string, string[]>();
    const size = this.#turnout.jobSize;
    for (const id of ids) {
      const request = this.#open.get(id)?.request as Request;
      const { name, json } = this.#formOf(request);
      const cacheKeys = (request.parts ?? [request]).map((part) => stateKey(seat, part));
      fields[name] = json;
      fields[id] = JSON.stringify([name, request.state, cacheKeys] satisfies Ticket);
      if ((filling.get(name)?.length ?? size) >= size) {
        filling.set(name, []);
        batches.push({ form: name, ids: filling.get(name) as string[] });
      }
      filling.get(name)?.push(id);
    }
    const { rows } = link.keysOf(this.#id);
    await link.transact((commands) => commands.hset(rows, fields).pexpire(rows, KEPT_MS));
    if (!this.#ending) await this.#jobs.addBulk(batches.map((data) => ({ name: 'ask', data, opts: JOB_OPTIONS })));
  }

  #formOf({ questions, isDivisible, parts }: Request): { name: string; json: string } {
    let form = this.#forms.get(questions);
    if (!form) {
      const { model, route } = this.#options.seat;
      const shared: Form = { seat: { model, route }, questions, isDivisible, rowQuestions: parts?.[0]?.questions };
      const json = JSON.stringify(shared);
      form = { name: `form:${hash('sha1', json, 'base64url')}`, json };
      this.#forms.set(questions, form);
    }
    return form;
  }

  #receive(message: Reply | Report[]): void {
    if (!Array.isArray(message)) {
      this.#options.hear(message);
      return this.#turnout.noteReply(message);
    }
    this.#turnout.noteReports(message.length);
    for (const report of message) {
      this.#open.get(report.id)?.resolve(report);
      this.#open.delete(report.id);
      if (this.#collected.push(report.id) === 1) this.#guard(this.#forgetCollected());
    }
  }

  async #forgetCollected(): Promise<void> {
    const { link } = this.#options;
    const { rows, reports } = link.keysOf(this.#id);
    await sleep(LEISURE_MS);
    const ids = this.#collected.splice(0);
    await committed();
    await link.transact((commands) => commands.hdel(rows, ...ids).hdel(reports, ...ids));
  }

  async #land(): Promise<void> {
    const { link, registry, halt } = this.#options;
    const call = { kind: 'end', lane: this.#id } as const;
    let hasLanded = this.#open.size === 0;
    try {
      if (!link.isUp) return;
      if (hasLanded) await link.call(call, 'nobody');
      else {
        hasLanded = (await link.poll(call, halt.failure ? LANDING_MS : RENEWAL_MS)).isComplete;
        const missed = await link.redis.hvals(link.keysOf(this.#id).reports);
        this.#receive(missed.map((json) => JSON.parse(json) as Report));
      }
    } finally {
      this.isOver = true;
      // Unless the run is ending, it asks again for what did not land.
      this.#isSpent = hasLanded || !halt.failure;
      for (const [id, { request, resolve }] of this.#open)
        resolve({ ...failed(request, HALTED), id, boughtAt: 0, isHandedBack: true });
      this.#open.clear();
      link.unlisten(this.#id);
    }
    await committed();
    // What is still in flight is left for the next run.
    if (hasLanded) await dropLane(link, registry, this.#id);
    await this.#jobs.close();
  }

  #guard(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.#fail(error));
  }

  #fail(error: unknown): void {
    const { link, halt } = this.#options;
    halt.stop(stopFailure(`The queue at ${link.name} failed: ${messageOf(error)}`));
  }
}

/** The cache commits an answer on the turn of the event loop after it arrives. Until then Redis must keep it. */
async function committed(): Promise<void> {
  await new Promise(setImmediate);
  await new Promise(setImmediate);
}
