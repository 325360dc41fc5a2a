import { Halt } from '../../src/run/halt.js';
import { type Failure, FREE, failed, type Model, type Request } from '../../src/run/model.js';
import { Health, probeOf } from '../../src/run/pace/health.js';
import { Pacer } from '../../src/run/pace/pacer.js';
import { retrying } from '../../src/run/pace/retry.js';
import { TokenBucket } from '../helpers/token-bucket.js';
import { SimulatedClock } from './clock.js';

export interface Scenario {
  readonly seconds: number;
  readonly latencyMs: number;
  /** Requests a second, at each second of the run. */
  readonly limit?: (second: number) => number;
  /** How the limit is counted. */
  readonly counting?: 'bucket' | 'small bucket' | 'fixed second' | 'rolling second' | 'fixed minute';
  readonly retryAfterMs?: number | undefined;
  /** A server that works on so many requests at once. The others wait, unless `whenFull` refuses them. */
  readonly workers?: number;
  readonly whenFull?: Failure;
  readonly fault?: (request: Request, second: number, random: number) => Failure | undefined;
  readonly stallMs?: number;
  readonly rows?: number;
  readonly concurrency?: number;
  readonly rate?: number;
}

export interface Simulated {
  /** Answers a second between two seconds of the run. */
  rateBetween(from: number, to: number): number;
  readonly answered: number;
  readonly failed: number;
  readonly refused: number;
  readonly sentAt: readonly number[];
  readonly mostInFlight: number;
  readonly endedAtSecond: number;
  readonly stop: Failure | undefined;
}

export const THROTTLED: Failure = { kind: 'api_status', action: 'throttled', message: '429' };
export const OVERLOADED: Failure = { kind: 'api_status', action: 'overloaded', message: '503' };
export const BROKEN: Failure = { kind: 'api_status', action: 'retry', message: '500' };

const QUESTIONS = [{ key: 'q', type: 'noul', instructions: 'Is it?', options: [] }] as const;
const REFUSAL_MS = 10;
const wait = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Runs the real retry, health and pacing code against a modelled service, on a simulated clock. */
export async function simulate(scenario: Scenario, seed = 1): Promise<Simulated> {
  const clock = new SimulatedClock(scenario.stallMs);
  const { random } = Math;
  Math.random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const tally = { failed: 0, refused: 0, mostInFlight: 0, endedAtSecond: 0, sentAt: [] as number[] };
  const answeredAt: number[] = [];
  const service = modelledService(scenario, tally);
  const halt = new Halt();
  const pacer = new Pacer({ concurrency: scenario.concurrency, rate: scenario.rate, halt });
  const health = new Health({ pacer, halt, notify() {}, hasAnswers: () => false });
  const probe = probeOf(service, false);
  const model = retrying(pacer.paced(service), { attempts: 5, backoffMs: 2000, halt, health, probe, notify() {} });

  let [started, open] = [0, 0];
  const fill = (): void => {
    while (open < Math.max(256, model.capacity()) && started < (scenario.rows ?? 1e9) && !halt.failure) {
      open++;
      void model.ask({ state: `"row ${started++}"`, questions: QUESTIONS }).then(({ failure }) => {
        open--;
        if (!failure) answeredAt.push(performance.now() / 1000);
        else if (failure.action !== 'stop') tally.failed++;
        tally.endedAtSecond = performance.now() / 1000;
        fill();
      });
    }
  };
  try {
    for (let tick = 0; tick < scenario.seconds * 10 && (tick === 0 || open > 0); tick++) {
      fill();
      await clock.advance(100);
    }
    const rateBetween = (from: number, to: number): number =>
      answeredAt.filter((at) => at >= from && at < to).length / (to - from);
    return { ...tally, answered: answeredAt.length, rateBetween, stop: halt.failure };
  } finally {
    Math.random = random;
    clock.restore();
  }
}

function modelledService(
  scenario: Scenario,
  tally: { refused: number; mostInFlight: number; sentAt: number[] },
): Model {
  const { latencyMs, workers = Number.POSITIVE_INFINITY, whenFull } = scenario;
  const throttle = limiterOf(scenario);
  const line: (() => void)[] = [];
  let inFlight = 0;
  return {
    async ask(request) {
      const now = performance.now();
      tally.sentAt.push(now);
      const refusal = throttle(now) ?? (inFlight >= workers ? whenFull : undefined);
      const failure = refusal ?? scenario.fault?.(request, now / 1000, Math.random());
      if (refusal) tally.refused++;
      if (failure) return wait(REFUSAL_MS).then(() => failed(request, failure));
      tally.mostInFlight = Math.max(tally.mostInFlight, ++inFlight);
      if (inFlight > workers) await new Promise<void>((turn) => line.push(turn));
      await wait(latencyMs * (0.5 + Math.random()));
      inFlight--;
      line.shift()?.();
      return { results: [{ answer: { type: 'noul', noul: 1 }, model: 'simulated' }], usage: FREE };
    },
    capacity: () => 1,
  };
}

function limiterOf({ limit, counting = 'bucket', retryAfterMs }: Scenario): (now: number) => Failure | undefined {
  const bucket = Object.assign(new TokenBucket(), { burstSeconds: counting === 'small bucket' ? 0.1 : 1 });
  const span = counting === 'fixed minute' ? 60_000 : 1000;
  const accepted: number[] = [];
  return (now) => {
    if (!limit) return undefined;
    bucket.perSecond = limit(now / 1000);
    const since = counting === 'rolling second' ? now - span : now - (now % span);
    while ((accepted[0] ?? now) < since) accepted.shift();
    const hasRoom = counting.endsWith('bucket')
      ? bucket.has(1, now)
      : accepted.length < (bucket.perSecond * span) / 1000;
    if (!hasRoom)
      return { ...THROTTLED, retryAfterMs: retryAfterMs && span > 1000 ? since + span - now : retryAfterMs };
    bucket.take(1);
    accepted.push(now);
    return undefined;
  };
}
