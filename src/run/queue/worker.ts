import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { UsageError } from '../../errors.js';
import { accountOf, isLocal, needsKey, type Prefix, SERVICES } from '../../providers/target.js';
import { VERSION } from '../../version.js';
import { Halt } from '../halt.js';
import { openTracing } from '../open-tracing.js';
import { type Settings, settle } from '../options.js';
import type { SeatRequest } from '../seat.js';
import { atMost, sleep } from '../sleep.js';
import { type Crew, directOf, openSeat, refusalOf } from './desk.js';
import { Gate } from './gate.js';
import { Link } from './link.js';
import type { WorkerOptions } from './open-worker.js';
import { type Envelope, type Invitation, type Reply } from './protocol.js';
import { Shift } from './shift.js';

const CHECK_MS = 5000;
const FINISHING_MS = 10_000;

export async function serve({ models: localModels = [], ...options }: WorkerOptions): Promise<void> {
  const settings = settle(options);
  const link = new Link(settings);
  const offered = offeredBy(settings, localModels);
  try {
    await link.connect();
    const tracing = await openTracing('worker', settings);
    const crew = { link, gate: new Gate(link, settings.concurrency), settings, localModels, tracing };
    await new Dispatcher(crew).run(offered).finally(() => tracing?.close({}, undefined));
  } finally {
    link.close();
  }
}

/** Replies to the calls of every `label`, and keeps a shift for each lane that it is invited to. */
class Dispatcher {
  readonly #crew: Crew;
  // In containers, a host name and a process id can both be the same.
  readonly #name = `${hostname()}-${randomBytes(3).toString('hex')}`;
  readonly #shifts = new Map<string, Shift>();

  constructor(crew: Crew) {
    this.#crew = crew;
  }

  async run(offered: string): Promise<void> {
    const { link, gate, settings, localModels } = this.#crew;
    const { signal, notify, timeoutMs } = settings;
    // Downloads happen now, and never because of a call.
    for (const model of localModels) await this.#describe({ judge: { model }, questions: [], hasStandIn: false });
    await gate.listen();
    await link.listen('calls', (call: Envelope) => void this.#reply(call).catch(() => {}));
    notify(`Worker ${this.#name} is serving ${offered} on ${link.name}.`, 'info');
    for (let wasUp = true; !signal?.aborted; await sleep(CHECK_MS, signal)) {
      if (link.isUp !== wasUp)
        notify(`The queue at ${link.name} is ${wasUp ? 'down. Waiting for it' : 'back'}.`, 'warning');
      wasUp = link.isUp;
      if (wasUp) for (const lane of this.#shifts.keys()) this.#endIfDeserted(lane).catch(() => {});
    }

    const shifts = [...this.#shifts.values()];
    const done = Promise.all(shifts.map((shift) => shift.done));
    for (const shift of shifts) shift.leave();
    await atMost(FINISHING_MS, done);
    for (const shift of shifts) shift.halt.stop();
    if (link.isUp) await atMost(timeoutMs + 1000, done);
  }

  async #reply(call: Envelope): Promise<void> {
    const { link, settings } = this.#crew;
    const reply = await this.#handle(call).catch((error: unknown) => ({ refusal: refusalOf(error) }));
    await link.say(call.replyTo, { worker: this.#name, rate: settings.rate, ...reply });
  }

  async #handle(call: Envelope): Promise<Partial<Reply>> {
    if (call.version !== VERSION) {
      const message = `It is classifyq ${VERSION}, and label is ${call.version}. Install the same version on both.`;
      return { refusal: { cause: 'mismatch', message } };
    }
    if (call.kind === 'describe') return this.#describe(call.request);
    if (call.kind === 'serve') return this.#join(call);
    await this.#end(call.lane);
    return {};
  }

  async #describe(request: SeatRequest | undefined): Promise<Partial<Reply>> {
    const halt = new Halt();
    const { settings } = this.#crew;
    const stop = (): void => halt.stop();
    const direct = directOf(settings, { halt });
    settings.signal?.addEventListener('abort', stop);
    try {
      return request
        ? { seat: (await openSeat(direct, request, this.#crew)).seat }
        : { model: await direct.defaultModel() };
    } finally {
      settings.signal?.removeEventListener('abort', stop);
      await direct.close();
    }
  }

  #join(invitation: Invitation): Partial<Reply> {
    const { signal, notify } = this.#crew.settings;
    const { lane, request } = invitation;
    if (!this.#shifts.has(lane) && !signal?.aborted) {
      const shift = new Shift(invitation, this.#crew);
      this.#shifts.set(lane, shift);
      void shift.done.then(() => {
        const { refusal } = shift.status;
        if (refusal && refusal.cause !== 'unequipped')
          notify(`Left a run of ${request.judge.model}. ${refusal.message}`, 'warning');
        // At once, so that a run with no other worker ends without delay.
        if (refusal) this.#crew.link.say(lane, { worker: this.#name, refusal }).catch(() => {});
      });
    }
    const shift = this.#shifts.get(lane);
    shift?.hear(invitation);
    return shift?.status ?? {};
  }

  async #endIfDeserted(lane: string): Promise<void> {
    if (!(await this.#crew.link.isAttended(lane))) await this.#end(lane);
  }

  async #end(lane: string): Promise<void> {
    const shift = this.#shifts.get(lane);
    if (!shift) return;
    shift.halt.stop();
    await shift.done;
    if (this.#shifts.delete(lane)) await this.#crew.link.dropJobs(lane);
  }
}

/** In words. */
function offeredBy({ env, sendFlags, notify }: Settings, localModels: readonly string[]): string {
  const hosted = localModels.find((model) => !isLocal(model));
  if (hosted !== undefined) {
    throw new UsageError(
      `A worker's -m takes local models, which ${hosted} is not. It serves hosted ones by its keys.`,
    );
  }
  const accounts = (Object.keys(SERVICES) as Prefix[]).map((prefix) => accountOf(prefix, env));
  const services = accounts.filter((account) => account.key ?? !needsKey(account)).map(({ prefix }) => `${prefix}:*`);
  if (services.length + localModels.length === 0) {
    throw new UsageError('This worker has nothing to serve. Set a key such as ORQ_API_KEY, or add -m local.');
  }
  if (services.length === 0 && sendFlags.length > 0)
    notify(`A local model sends no requests, so this worker ignores ${sendFlags.join(', ')}.`, 'warning');
  return [...localModels, ...services].join(', ');
}
