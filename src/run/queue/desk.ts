import { messageOf, UsageError } from '../../errors.js';
import { isLocal } from '../../providers/target.js';
import { Direct, type DirectOptions } from '../direct.js';
import type { Halt } from '../halt.js';
import {
  addUsage,
  type Failure,
  FREE,
  failed,
  HALTED,
  type Model,
  type Outcome,
  type Request,
  UNKNOWN_USAGE,
  type Usage,
} from '../model.js';
import type { Notify, Settings } from '../options.js';
import { isTransient } from '../pace/health.js';
import type { Seat, SeatedModel, SeatRequest } from '../seat.js';
import type { Tracing } from '../tracing.js';
import type { Gate } from './gate.js';
import type { Link } from './link.js';
import { type Invitation, type Refusal, type Report, seatId } from './protocol.js';

/** What all the shifts of one worker share. */
export interface Crew {
  readonly link: Link;
  readonly gate: Gate;
  readonly settings: Settings;
  readonly localModels: readonly string[];
  readonly tracing: Tracing | undefined;
}

/** An open request. */
interface Tab {
  readonly attempts: Usage[];
  readonly handBack: (outcome: Outcome & Partial<Report>) => void;
  state: 'untried' | 'inFlight' | 'tried' | 'closed';
  /** Under a cost cap: the attempt that used up the request's reservation. */
  billed?: Outcome;
}

const LEAST_BACKLOG = 4;
const RECENT_MS = 2000;
// Longer than the wait between two checks on a service that is down.
const OUTAGE_MS = 20_000;
const HANDED_BACK: Failure = { kind: 'unknown', action: 'fail', message: 'The request was handed back.' };

/** Answers one lane's requests as a direct run would, and notes what each attempt cost. */
export class Desk {
  /** The latest one. */
  invitation: Invitation;
  readonly #crew: Crew;
  readonly #halt: Halt;
  readonly #onProgress: () => void;
  readonly #direct: Direct;
  readonly #tabs = new WeakMap<Request, Tab>();
  readonly #open = new Set<Request>();
  /** Of requests that no row made: the checks on a failing service. */
  readonly #probes: Usage[] = [];
  readonly #notices: Parameters<Notify>[] = [];
  readonly #counts = { untried: 0, inFlight: 0, tried: 0, closed: 0 };
  #model: Model | undefined;
  #downUntil = 0;
  /** How many requests it has closed lately. */
  #recent = 0;

  constructor(invitation: Invitation, crew: Crew, halt: Halt, onProgress: () => void) {
    this.invitation = invitation;
    this.#crew = crew;
    this.#halt = halt;
    this.#onProgress = onProgress;
    this.#direct = directOf(
      { ...crew.settings, price: invitation.price, notify: this.#notify },
      { halt, observed: (model, seat) => this.#observed(model, seat), hasAnswers: () => this.invitation.hasAnswers },
    );
  }

  get capacity(): number {
    const most = this.#model?.capacity() ?? 0;
    // A local model takes any number of rows at once, and would sit on minutes of work while other machines are idle.
    return isLocal(this.invitation.request.judge.model) ? Math.min(most, 2 * LEAST_BACKLOG + this.#recent) : most;
  }

  /** It holds little more than it is working on, which leaves the rest to other workers. */
  get hasRoom(): boolean {
    const { untried, inFlight } = this.#counts;
    return (
      this.#open.size < this.capacity &&
      untried <= Math.max(LEAST_BACKLOG, inFlight) &&
      performance.now() > this.#downUntil
    );
  }

  async open(): Promise<Refusal | undefined> {
    const { seat, model } = await openSeat(this.#direct, this.invitation.request, this.#crew);
    this.#model = model;
    if (seatId(seat) === this.invitation.seatId) return undefined;
    return { cause: 'mismatch', message: `Its ${seat.name} is at ${seat.endpoint}, which is not this run's.` };
  }

  close(): Promise<void> {
    return this.#direct.close();
  }

  takeNotices(): Parameters<Notify>[] {
    return this.#notices.splice(0);
  }

  async answer(request: Request, wasAbandoned: boolean): Promise<Omit<Report, 'id'>> {
    if (wasAbandoned && this.invitation.isCapped)
      return { ...failed(request, HALTED, UNKNOWN_USAGE), attempts: [UNKNOWN_USAGE], boughtAt: 0, isHandedBack: true };
    const attempts: Usage[] = [];
    const outcome = await new Promise<Outcome>((handBack) => {
      this.#tabs.set(request, { attempts, handBack, state: 'untried' });
      this.#open.add(request);
      this.#counts.untried++;
      void (this.#model as Model).ask(request).then(handBack);
    });
    this.#move(request, 'closed');
    this.#recent++;
    setTimeout(() => this.#recent--, RECENT_MS).unref();
    const isStopped = outcome.failure?.action === 'stop';
    if (isStopped) this.#halt.stop(outcome.failure);
    return {
      ...outcome,
      usage: attempts.reduce(addUsage, FREE),
      attempts: [...this.#probes.splice(0), ...attempts],
      boughtAt: Date.now(),
      ...(isStopped && { isHandedBack: true }),
    };
  }

  readonly #notify: Notify = (message, level) => {
    this.#crew.settings.notify(message, level);
    if (level === 'warning') this.#notices.push([message, level]);
  };

  #observed(attempt: Model, seat: Seat): Model {
    const { gate, tracing } = this.#crew;
    const traced = tracing?.traced(attempt, seat) ?? attempt;
    const counted: Model = { ask: (request) => this.#attempt(traced, request), capacity: () => traced.capacity() };
    if (seat.route === 'local') return counted;

    const rates = (): Invitation['rates'] => ({
      ...this.invitation.rates,
      queue: this.invitation.rates.queue ?? this.#crew.settings.rate,
    });
    return gate.gated(counted, { service: new URL(seat.endpoint).host, rates, halt: this.#halt, notify: this.#notify });
  }

  async #attempt(model: Model, request: Request): Promise<Outcome> {
    const tab = this.#tabs.get(request);
    if (tab?.billed) tab.handBack({ ...tab.billed, isHandedBack: true, mostAttempts: this.#crew.settings.attempts });
    if (tab?.billed || tab?.state === 'closed') return failed(request, HANDED_BACK);
    this.#move(request, 'inFlight');
    const outcome = await model.ask(request);
    this.#move(request, 'tried');
    (tab?.attempts ?? this.#probes).push(outcome.usage);
    if (tab && this.invitation.isCapped && outcome.usage.cost !== 0) tab.billed = outcome;
    if (!outcome.failure || !isTransient(outcome.failure)) this.#downUntil = 0;
    else if (!tab) this.#noteOutage();
    return outcome;
  }

  /** The service may be down for this worker alone, so others get its rows while it waits. */
  #noteOutage(): void {
    this.#downUntil = performance.now() + OUTAGE_MS;
    for (const request of this.#open) {
      const tab = this.#tabs.get(request) as Tab;
      if (tab.state !== 'inFlight') tab.handBack({ ...failed(request, HANDED_BACK), isHandedBack: true });
    }
  }

  #move(request: Request, state: Tab['state']): void {
    const tab = this.#tabs.get(request);
    if (!tab) return;
    this.#counts[tab.state]--;
    this.#counts[state]++;
    tab.state = state;
    if (state === 'closed') this.#open.delete(request);
    this.#onProgress();
  }
}

/** The gate applies `--rate`, and a worker keeps no cache. */
export function directOf(settings: Settings, options: Pick<DirectOptions, 'halt'> & Partial<DirectOptions>): Direct {
  const unobserved = { observed: (model: Model) => model, hasAnswers: () => false, notes: async () => undefined };
  return new Direct({ ...unobserved, ...options, settings: { ...settings, rate: undefined } });
}

/** The one way from a name that came through Redis to a model. */
export async function openSeat(direct: Direct, request: SeatRequest, { localModels }: Crew): Promise<SeatedModel> {
  const { model } = request.judge;
  if (isLocal(model) && !localModels.includes(model)) throw new UsageError(`It was not started with -m ${model}.`);
  direct.check(request.judge);
  const [seated] = await direct.open([request]);
  return seated as SeatedModel;
}

export function refusalOf(error: unknown): Refusal {
  return { cause: error instanceof UsageError ? 'unequipped' : 'stopped', message: messageOf(error) };
}
