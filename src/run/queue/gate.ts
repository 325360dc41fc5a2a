import PQueue from 'p-queue';
import { messageOf } from '../../errors.js';
import { duration } from '../../text.js';
import { type Halt, stopFailure } from '../halt.js';
import { failed, HALTED, type Model, type Outcome, type Request } from '../model.js';
import type { Notify } from '../options.js';
import { LONGEST_OUTAGE_MS } from '../pace/health.js';
import { DEFAULT_PAUSE_MS } from '../pace/rate-limit.js';
import { sleep } from '../sleep.js';
import type { Link } from './link.js';
import type { Invitation } from './protocol.js';

export interface GateOptions {
  /** Names the service, whose 429 pauses every worker. */
  readonly service: string;
  readonly rates: () => Invitation['rates'];
  readonly halt: Halt;
  readonly notify: Notify;
}

type Pause = readonly [service: string, ms: number];

const NOTABLE_PAUSE_MS = 10_000;
// Turns booked far ahead by a run that then ends would hold up the next one.
const BOOKING_MS = 250;

/** Gives the wait until the next turn, by Redis's clock, and books that turn if it is near. */
const TAKE_TURN = `
local time = redis.call('TIME')
local now = time[1] * 1000 + time[2] / 1000
local wait = math.max(0, (redis.call('GET', KEYS[1]) or 0) - now)
if wait <= ${BOOKING_MS} then redis.call('SET', KEYS[1], now + wait + ARGV[1], 'PX', math.ceil(wait + ARGV[1]) + 1000) end
return math.ceil(wait)`;

/**
 * The limits that runs and workers share, applied to each attempt. BullMQ's own limiter would not do: it counts the jobs
 * of one queue, and neither the requests in them nor their retries.
 */
export class Gate {
  readonly #link: Link;
  /** The worker's `--concurrency`, over all its lanes. */
  readonly #slots: PQueue;
  /** By service, on this process's clock. */
  readonly #pausedUntil = new Map<string, number>();

  constructor(link: Link, concurrency = Number.POSITIVE_INFINITY) {
    this.#link = link;
    this.#slots = new PQueue({ concurrency });
  }

  /** Hears of pauses from other workers, so that no attempt has to ask Redis. */
  listen(): Promise<void> {
    return this.#link.listen('pauses', ([service, ms]: Pause) => this.#notePause(service, ms));
  }

  gated(model: Model, { service, rates, halt, notify }: GateOptions): Model {
    const pauseKey = this.#link.key(`pause:${service}`);
    const throttled = new WeakSet<Request>();
    const pausedFor = (): number => (this.#pausedUntil.get(service) ?? 0) - performance.now();
    const readEarlierPause = async (): Promise<void> => {
      const ms = await this.#link.redis.pttl(pauseKey);
      this.#notePause(service, ms);
      if (ms > NOTABLE_PAUSE_MS)
        notify(`${service} asked for a pause, of which ${duration(ms / 1000)} are left.`, 'warning');
    };
    let earlierPause: Promise<void> | undefined;

    const send = async (request: Request): Promise<Outcome> => {
      await (earlierPause ??= readEarlierPause());
      do {
        if (pausedFor() > 0) await sleep(pausedFor(), halt.signal);
        for (const [name, rate] of Object.entries(rates())) if (rate) await this.#takeTurn(name, rate, halt);
      } while (pausedFor() > 0 && !halt.failure);
      if (halt.failure) return failed(request, HALTED);
      const outcome = await model.ask(request);
      // A request that is throttled again may be refused for its own sake, which should not hold up the others.
      if (outcome.failure?.action === 'throttled' && !throttled.has(request)) {
        throttled.add(request);
        const ms = Math.ceil(outcome.failure.retryAfterMs ?? DEFAULT_PAUSE_MS);
        if (ms > Math.max(0, pausedFor()) && ms <= LONGEST_OUTAGE_MS) {
          this.#notePause(service, ms);
          const pause = JSON.stringify([service, ms] satisfies Pause);
          // A pause that cannot be shared is no reason to keep the outcome waiting.
          this.#link
            .transact((commands) => commands.set(pauseKey, 1, 'PX', ms).publish(this.#link.key('pauses'), pause))
            .catch(() => {});
        }
      }
      return outcome;
    };
    return {
      ask: (request) =>
        this.#slots
          .add(() => send(request))
          .catch((error: unknown) => failed(request, stopFailure(`Redis refused a command: ${messageOf(error)}`))),
      capacity: () => model.capacity(),
    };
  }

  #notePause(service: string, ms: number): void {
    this.#pausedUntil.set(service, Math.max(this.#pausedUntil.get(service) ?? 0, performance.now() + ms));
  }

  async #takeTurn(name: string, rate: number, halt: Halt): Promise<void> {
    for (let wait = Number.POSITIVE_INFINITY; wait > BOOKING_MS && !halt.failure; ) {
      wait = (await this.#link.redis.eval(TAKE_TURN, 1, this.#link.key(`turn:${name}`), 1000 / rate)) as number;
      if (wait > 0) await sleep(wait, halt.signal);
    }
  }
}
