import { stopFailure } from '../halt.js';
import type { LaneOptions } from './lane.js';
import type { Reply } from './protocol.js';

const REMEMBERED_ROUNDS = 3;
const WARNING_ROUNDS = 5;
const PATIENT_ROUNDS = 60;
const SMALLEST_JOB = 4;
const LARGEST_JOB = 128;

/** Who replies to a lane's invitations, in rounds of a second. It sizes the lane by them, and stops a run that has nobody. */
export class Turnout {
  /** How many workers heard the last invitation. */
  listeners = Number.POSITIVE_INFINITY;
  readonly #options: LaneOptions;
  readonly #replies = new Map<string, Reply & { round: number }>();
  #round = 0;
  #lastServed = 0;
  #reports = 0;
  #reportsLastRound = 0;

  constructor(options: LaneOptions) {
    this.#options = options;
  }

  /** How many requests the workers can hold. */
  get room(): number {
    return this.#serving().reduce((sum, { capacity = 0 }) => sum + capacity, 0);
  }

  /** What the workers can hold, as much again waiting, and what is on its way there and back. */
  get capacity(): number {
    return 2 * this.room + this.#reportsLastRound / 2;
  }

  /** About a fifth of a second of one worker's time. */
  get jobSize(): number {
    const size = Math.round(this.#reportsLastRound / Math.max(1, this.#serving().length) / 5);
    return Math.min(LARGEST_JOB, Math.max(SMALLEST_JOB, size));
  }

  noteReports(count: number): void {
    this.#reports += count;
  }

  noteReply(reply: Reply): void {
    this.#replies.set(reply.worker, { ...reply, round: this.#round });
    if (reply.capacity !== undefined) this.#lastServed = this.#round;
    const refusing = [...this.#replies.values()].filter(({ refusal }) => refusal);
    const stopped = refusing.find(({ refusal }) => refusal?.cause === 'stopped');
    if (stopped && refusing.length >= this.listeners && this.#serving().length === 0)
      this.#options.halt.stop(stopFailure(`Worker ${stopped.worker} stopped. ${stopped.refusal?.message}`));
  }

  nextRound(): void {
    const { link, seat, halt, notify } = this.#options;
    this.#round++;
    [this.#reportsLastRound, this.#reports] = [this.#reports, 0];
    for (const [worker, { round }] of this.#replies) {
      if (round < this.#round - REMEMBERED_ROUNDS) this.#replies.delete(worker);
    }
    const silence = this.#round - this.#lastServed;
    const trouble = link.isUp ? `No worker on ${link.name} serves ${seat.name}.` : `The queue at ${link.name} is down.`;
    if (silence === WARNING_ROUNDS) notify(`${trouble} Waiting up to ${PATIENT_ROUNDS} s.`, 'warning');
    if (silence >= PATIENT_ROUNDS) halt.stop(stopFailure(trouble));
  }

  #serving(): Reply[] {
    return [...this.#replies.values()].filter(({ capacity }) => capacity !== undefined);
  }
}
