import { randomUUID } from 'node:crypto';
import { StoppedError, UsageError } from '../../errors.js';
import { plural } from '../../text.js';
import type { Store } from '../cache/store.js';
import type { Halt } from '../halt.js';
import type { Ledger } from '../ledger.js';
import { addUsage, FREE, failed, HALTED, type Model, type Outcome, type Request } from '../model.js';
import type { Settings } from '../options.js';
import { type Backend, type Seat, type SeatedModel, type SeatRequest, withPrice } from '../seat.js';
import { atMost, sleep, unlessAborted } from '../sleep.js';
import { Lane } from './lane.js';
import { collectLeftovers, registryOf } from './leftovers.js';
import { Link } from './link.js';
import { type Reply, type Report, seatId } from './protocol.js';

export interface QueuedOptions {
  readonly settings: Settings;
  readonly halt: Halt;
  readonly ledger: Ledger;
  readonly store: () => Promise<Store>;
  readonly hasAnswers: () => boolean;
}

const LABEL_FLAGS = ['--rate', '--price'];
// Long enough for workers that are started together with `label`.
const FIRST_WORKER_MS = 10_000;
// A worker may have to read a catalogue first.
const DESCRIBE_MS = 20_000;
// Redis takes minutes to notice a machine that lost its power.
const STRAGGLER_MS = 3000;
const CLOSE_MS = 1500;

/** Has a queue's workers answer the requests. */
export class Queued implements Backend {
  readonly #options: QueuedOptions;
  readonly #link: Link;
  readonly #id = randomUUID();
  readonly #lanes: Lane[] = [];
  readonly #said = new Set<string>();
  #connecting: Promise<void> | undefined;
  /** The lowest `--rate` of any worker, which holds for them all. */
  #queueRate: number | undefined;

  constructor(options: QueuedOptions) {
    const misplaced = options.settings.sendFlags.filter((flag) => !LABEL_FLAGS.includes(flag));
    if (misplaced.length > 0) {
      throw new UsageError(
        `With --queue, workers send the requests. Give ${misplaced.join(', ')} to \`classifyq worker\`.`,
      );
    }
    this.#options = options;
    this.#link = new Link(options.settings);
  }

  async defaultModel(): Promise<string> {
    const { model } = await unlessAborted(this.#options.halt.signal, this.#describe(undefined));
    return model as string;
  }

  /** Only workers know which models can be asked. */
  check(): void {}

  async open(requests: readonly SeatRequest[]): Promise<SeatedModel[]> {
    const { settings, store } = this.#options;
    const offers = await Promise.all(requests.map((request) => this.#describe(request)));
    const cache = await store();
    const registry = registryOf(this.#link, cache);
    await collectLeftovers(this.#link, registry, cache, settings.notify);
    const seats = offers.map(({ seat }) => {
      const { destination, route } = seat as Seat;
      const workers = `the workers of ${this.#link.name}`;
      return { ...(seat as Seat), destination: route === 'local' ? workers : `${destination}, through ${workers}` };
    });
    return withPrice(seats, settings.price).map((seat, at) => ({
      seat,
      model: this.#modelOf(seat, requests[at] as SeatRequest, registry),
    }));
  }

  async close(): Promise<void> {
    await atMost(CLOSE_MS, Promise.all(this.#lanes.map((lane) => lane.end())));
    if (this.#link.breaks > 0 && this.#link.isUp)
      await atMost(CLOSE_MS, Promise.all(this.#lanes.map((lane) => lane.sweep())));
    this.#link.close();
  }

  /** The offer that most workers agree on. */
  async #describe(request: SeatRequest | undefined): Promise<Reply> {
    const replies = await this.#awaitReplies(request);
    const idOf = ({ seat, model = '' }: Reply): string => (seat ? seatId(seat) : model);
    const offers = replies.filter(({ refusal }) => !refusal).sort((a, b) => idOf(a).localeCompare(idOf(b)));
    const backers = (offer: Reply): number => offers.filter((other) => idOf(other) === idOf(offer)).length;
    const [best] = offers.toSorted((a, b) => backers(b) - backers(a));
    if (best) {
      for (const reply of replies) this.#hear(reply);
      return best;
    }
    const { worker, refusal } = replies.find((reply) => reply.refusal?.cause !== 'unequipped') ?? (replies[0] as Reply);
    const others = replies.length > 1 ? ` (and ${plural(replies.length - 1, 'other')})` : '';
    const message = `No worker can answer. Worker ${worker}${others}: ${refusal?.message}`;
    throw refusal?.cause === 'unequipped' ? new UsageError(message) : new StoppedError(message);
  }

  async #awaitReplies(request: SeatRequest | undefined): Promise<Reply[]> {
    const { halt } = this.#options;
    const { name } = this.#link;
    await (this.#connecting ??= this.#link.connect());
    const deadline = performance.now() + FIRST_WORKER_MS;
    while (performance.now() < deadline && !halt.failure) {
      const { replies } = await this.#link.poll({ kind: 'describe', request }, DESCRIBE_MS, STRAGGLER_MS);
      if (replies.length > 0) return replies;
      this.#sayOnce(`Waiting for a worker on ${name}.`, 'info');
      await sleep(200, halt.signal);
    }
    throw new StoppedError(`No worker is listening on ${name}. Start one with \`classifyq worker --queue URL\`.`);
  }

  #hear({ worker, rate, refusal, notices = [] }: Reply): void {
    if (rate !== undefined) this.#queueRate = Math.min(rate, this.#queueRate ?? rate);
    for (const [message, level] of notices) this.#sayOnce(message, level);
    if (!refusal) return;
    // In a fleet of several kinds, a worker without some key or model is nothing to warn of.
    this.#sayOnce(
      `Worker ${worker} takes no part. ${refusal.message}`,
      refusal.cause === 'unequipped' ? 'debug' : 'warning',
    );
  }

  #sayOnce(message: string, level: 'info' | 'warning' | 'debug'): void {
    if (!this.#said.has(message)) this.#options.settings.notify(message, level);
    this.#said.add(message);
  }

  #modelOf(seat: Seat, seatRequest: SeatRequest, registry: string): Model {
    const { settings, halt, ledger, hasAnswers } = this.#options;
    let lane: Lane | undefined;
    const openLane = (): Lane => {
      const opened = new Lane({
        link: this.#link,
        seat,
        registry,
        halt,
        notify: settings.notify,
        hear: (reply) => this.#hear(reply),
        terms: () => ({
          request: seatRequest,
          seatId: seatId(seat),
          price: seat.price,
          rates: { [this.#id]: settings.rate, queue: this.#queueRate },
          isCapped: settings.maxCost !== undefined && seat.route !== 'local',
          hasAnswers: hasAnswers(),
        }),
      });
      this.#lanes.push(opened);
      return opened;
    };
    const once: Model = {
      async ask(request) {
        if (halt.failure) return failed(request, HALTED);
        if (!lane || lane.isOver) lane = openLane();
        return lane.send(request);
      },
      capacity: () => lane?.capacity ?? 1,
    };
    const metered = seat.route === 'local' ? once : ledger.metered(once, seat.price);

    async function ask(request: Request): Promise<Outcome> {
      let usage = FREE;
      for (let billed = 0; ; ) {
        const report: Outcome & Partial<Report> = await metered.ask(request);
        const { results, failure, isHandedBack, mostAttempts } = report;
        usage = addUsage(usage, report.usage);
        if (!isHandedBack || (mostAttempts && ++billed >= mostAttempts)) return { results, failure, usage };
      }
    }
    return { ask, capacity: () => once.capacity() };
  }
}
