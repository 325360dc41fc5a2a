import { duration } from '../../text.js';
import { type Halt, stopFailure } from '../halt.js';
import { addUsage, FREE, failed, HALTED, type Model, type Outcome, type Request } from '../model.js';
import type { Notify } from '../options.js';
import { sleep } from '../sleep.js';
import { type Health, isTransient, LONGEST_OUTAGE_MS, type Probe } from './health.js';

export interface RetryOptions {
  readonly attempts: number;
  readonly backoffMs: number;
  readonly halt: Halt;
  readonly health: Health | undefined;
  /** Undefined for a model whose failures should go to a stand-in rather than be waited out. */
  readonly probe: Probe | undefined;
  readonly notify: Notify;
}

const LONGEST_BACKOFF_MS = 60_000;
// A row that keeps being there when the service goes down may be what brings it down.
const MOST_PARDONS = 3;

/** Asks again after a failure that may pass. A waiting request holds no slot. */
export function retrying(model: Model, options: RetryOptions): Model {
  const { backoffMs, halt, health, probe, notify } = options;
  let waiting = 0;

  async function ask(request: Request): Promise<Outcome> {
    const attempts = request.isDivisible ? Math.min(2, options.attempts) : options.attempts;
    let usage = FREE;
    let used = 0;
    let throttles = 0;
    let pardons = 0;
    let outages = health?.outages;
    let successesAtThrottle: number | undefined = -1;
    for (;;) {
      const outcome = await model.ask(request);
      const { failure } = outcome;
      usage = addUsage(usage, outcome.usage);
      if (!failure || !isTransient(failure)) {
        if (failure?.action !== 'stop') health?.noteSuccess(probe);
        return usage === outcome.usage ? outcome : { ...outcome, usage };
      }
      const serverWait = failure.retryAfterMs ?? 0;
      if (serverWait > LONGEST_OUTAGE_MS) {
        halt.stop(stopFailure(`${failure.message} The service asks for a wait of ${duration(serverWait / 1000)}.`));
      }
      if (probe) health?.noteFault(request, failure, probe);

      // A 429 is the run's doing, not the row's, as long as other rows are being answered.
      const isFree = failure.action === 'throttled' && health?.successes !== successesAtThrottle;
      if (failure.action === 'throttled') successesAtThrottle = health?.successes;
      if (!isFree) used++;
      waiting++;
      if (used >= attempts && probe && !halt.failure) await health?.settle(failure, probe);
      if (health?.outages !== outages && (failure.action === 'throttled' || pardons++ < MOST_PARDONS)) used = 0;
      outages = health?.outages;
      if (used < attempts) {
        const doublings = isFree ? throttles++ - 1 : used - 1;
        const backoff =
          doublings < 0 ? 0 : Math.min(LONGEST_BACKOFF_MS, backoffMs * 2 ** doublings) * (1 + Math.random() / 4);
        const wait = Math.max(backoff, serverWait);
        notify(`${failure.message} Asking again${wait > 0 ? ` in ${duration(wait / 1000)}` : ''}.`, 'debug');
        await sleep(wait, halt.signal);
      }
      waiting--;
      if (halt.failure) return failed(request, HALTED, usage);
      if (used >= attempts) return { ...outcome, usage };
    }
  }

  return { ask, capacity: () => model.capacity() + waiting };
}
