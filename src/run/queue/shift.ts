import { randomUUID } from 'node:crypto';
import { type Job, Worker } from 'bullmq';
import { messageOf } from '../../errors.js';
import { Halt, stopFailure } from '../halt.js';
import { HALTED } from '../model.js';
import { atMost, Trigger } from '../sleep.js';
import { type Crew, Desk, refusalOf } from './desk.js';
import { Outbox } from './outbox.js';
import { type Batch, type Form, type Invitation, type Refusal, type Reply, type Ticket } from './protocol.js';

// A dead worker's jobs are redone after at most a lock and two checks: 20 s.
const LOCK_MS = 10_000;
const STALL_CHECK_MS = 5000;
const IDLE_SECONDS = 0.2;

/** One worker's part in one lane. It takes a job whenever it has room, so a slow row holds back no other. */
export class Shift {
  readonly halt = new Halt();
  /** Resolves when every request that it took has been reported. */
  readonly done: Promise<void>;
  readonly desk: Desk;
  readonly #crew: Crew;
  readonly #lane: string;
  readonly #token = randomUUID();
  readonly #held = new Map<Job<Batch>, Promise<void>>();
  /** The same objects for the same questions, as their wire text is remembered by identity. */
  readonly #forms = new Map<string, Form>();
  readonly #outbox: Outbox;
  readonly #freed = new Trigger();
  #refusal: Refusal | undefined;
  #isLeaving = false;
  /** The link's count of breaks at each of the last two invitations. */
  #breaksWhenInvited: readonly [earlier: number, later: number];

  constructor(invitation: Invitation, crew: Crew) {
    this.#crew = crew;
    this.#lane = invitation.lane;
    this.#outbox = new Outbox(crew.link, invitation.lane);
    this.#breaksWhenInvited = [crew.link.breaks, crew.link.breaks];
    this.desk = new Desk(invitation, crew, this.halt, () => this.#freed.fire());
    this.halt.signal.addEventListener('abort', () => this.leave());
    this.done = this.#work()
      .catch((error: unknown) => {
        this.#refusal = refusalOf(error);
      })
      .finally(() => this.desk.close());
  }

  get status(): Partial<Reply> {
    const { failure } = this.halt;
    const refusal = this.#refusal ?? (failure && failure !== HALTED ? refusalOf(failure.message) : undefined);
    return {
      refusal,
      capacity: refusal || this.#isLeaving ? undefined : this.desk.capacity,
      notices: this.desk.takeNotices(),
    };
  }

  /**
   * Redis may come back from a break with an old copy of the lane, whose jobs have been done since. `label` then invites to
   * it no more. One invitation proves nothing, as it may have been on its way when the break came.
   */
  get #isInDoubt(): boolean {
    return this.#breaksWhenInvited[0] !== this.#crew.link.breaks;
  }

  hear(invitation: Invitation): void {
    this.desk.invitation = invitation;
    this.#breaksWhenInvited = [this.#breaksWhenInvited[1], this.#crew.link.breaks];
    if (!this.#isInDoubt) this.#outbox.age();
  }

  /** Takes no more jobs. */
  leave(): void {
    this.#isLeaving = true;
    this.#freed.fire();
  }

  async #work(): Promise<void> {
    this.#refusal = await this.desk.open();
    if (this.#refusal) return;
    const jobs = new Worker<Batch>(this.#lane, null, {
      ...this.#crew.link.jobOptions,
      lockDuration: LOCK_MS,
      stalledInterval: STALL_CHECK_MS,
      maxStalledCount: 1000,
      drainDelay: IDLE_SECONDS,
    }).on('error', () => {});
    const renewal = setInterval(() => {
      for (const job of this.#held.keys()) job.extendLock(this.#token, LOCK_MS).catch(() => {});
    }, LOCK_MS / 4);
    try {
      await jobs.startStalledCheckTimer();
      while (!this.#isLeaving) {
        if (this.desk.hasRoom && !this.#isInDoubt) await this.#take(await jobs.getNextJob(this.#token));
        else await atMost(IDLE_SECONDS * 1000, this.#freed.next());
      }
    } finally {
      // At once too, so that one slow request does not keep back the answers that were lost.
      await Promise.all([this.#isInDoubt && this.#outbox.sendAgain(), ...this.#held.values()]);
      clearInterval(renewal);
      await jobs.close(true);
    }
    if (this.#isInDoubt) await this.#outbox.sendAgain();
  }

  async #take(job: Job<Batch> | undefined): Promise<void> {
    if (!job) return;
    const { link } = this.#crew;
    const { rows, reports } = link.keysOf(this.#lane);
    const { form: name, ids } = job.data;
    const [[formJson, ...tickets], reported] = (await link.transact((commands) =>
      commands.hmget(rows, name, ...ids).hmget(reports, ...ids),
    )) as [(string | null)[], (string | null)[]];
    // The break came while it was being fetched.
    if (this.#isInDoubt) {
      await job.moveToWait(this.#token).catch(() => {});
      return;
    }
    if (formJson && !this.#forms.has(name)) this.#forms.set(name, JSON.parse(formJson) as Form);
    const form = this.#forms.get(name);
    const answers = ids.flatMap((id, at) => {
      const ticket = tickets[at];
      // Of a dead worker's job, only what it had not answered is redone.
      if (!form || !ticket || reported[at]) return [];
      const [, state] = JSON.parse(ticket) as Ticket;
      const request = { state, questions: form.questions, isDivisible: form.isDivisible };
      return this.desk.answer(request, job.stalledCounter > 0).then((report) => this.#outbox.send({ ...report, id }));
    });
    const finished = Promise.all(answers)
      .then(
        () => job.moveToCompleted(null, this.#token, false),
        (error: Error) => {
          this.halt.stop(stopFailure(`Redis refused an answer: ${messageOf(error)}`));
          return job.moveToFailed(error, this.#token, false);
        },
      )
      // The lane has been dropped, or the job has gone to another worker.
      .catch(() => {})
      .then(() => void this.#held.delete(job));
    this.#held.set(job, finished);
  }
}
