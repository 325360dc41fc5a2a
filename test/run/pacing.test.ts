import { describe, expect, test } from 'vitest';
import type { Failure } from '../../src/run/model.js';
import { BROKEN, OVERLOADED, simulate, THROTTLED } from './simulation.js';

const UNREACHABLE: Failure = { kind: 'api_connection', action: 'unreachable', message: 'refused' };
const rowOf = ({ state }: { state: string }): number => Number(/row (\d+)/.exec(state)?.[1]);

describe('on a simulated clock, the controller', () => {
  test.each([0, 60])(
    'runs at the published limit with few 429s, on a machine that stalls for %i ms',
    async (stallMs) => {
      const run = await simulate({
        stallMs,
        seconds: 99,
        rows: 3200,
        latencyMs: 250,
        limit: () => 80,
        retryAfterMs: 1000,
      });
      expect(run).toMatchObject({ answered: 3200, failed: 0 });
      expect(3200 / run.endedAtSecond).toBeGreaterThan(0.95 * 80);
      expect(run.refused).toBeLessThan(0.03 * 3200);
    },
  );

  const cases = [5, 80, 500].flatMap((limit) =>
    [50, 2000].flatMap((ms) => [1000, undefined].map((wait) => [limit, ms, wait] as const)),
  );
  test.each(cases)('finds a limit of %i a second at %i ms, Retry-After %s', async (limit, latencyMs, retryAfterMs) => {
    const run = await simulate({ seconds: 60, latencyMs, limit: () => limit, retryAfterMs });
    expect(run.failed).toBe(0);
    expect(run.rateBetween(30, 60)).toBeGreaterThan(0.9 * limit);
  });

  test.each([0.5, 2])('follows a limit that changes to %s times itself', async (factor) => {
    const run = await simulate({
      seconds: 90,
      latencyMs: 300,
      limit: (second) => (second < 40 ? 80 : 80 * factor),
      retryAfterMs: 1000,
    });
    expect(run.failed).toBe(0);
    expect(run.rateBetween(55, 90)).toBeGreaterThan(0.9 * 80 * factor);
  });

  test.each(['small bucket', 'fixed second', 'rolling second', 'fixed minute'] as const)(
    'nears a limit counted by a %s',
    async (counting) => {
      const run = await simulate({ seconds: 240, latencyMs: 100, limit: () => 40, counting, retryAfterMs: 1000 });
      expect(run.failed).toBe(0);
      expect(run.rateBetween(60, 240)).toBeGreaterThan(0.9 * 40);
    },
  );

  test('sends nothing during a Retry-After', async () => {
    const { sentAt } = await simulate({ seconds: 9, latencyMs: 50, limit: () => 5, retryAfterMs: 3000 });
    expect(sentAt.filter((at) => at > 20 && at < 3000)).toEqual([]);
    expect(sentAt.at(-1)).toBeGreaterThan(3000);
  });

  test('does not crawl when 429s come at any rate', async () => {
    const run = await simulate({
      seconds: 90,
      latencyMs: 250,
      limit: () => 100,
      fault: (_, __, luck) => (luck < 0.05 ? THROTTLED : undefined),
    });
    expect(run.failed).toBe(0);
    expect(run.rateBetween(60, 90)).toBeGreaterThan(50);
  });

  test.each([undefined, 32])('does not crawl when a tenth of the replies are 503s, with -c %s', async (concurrency) => {
    const run = await simulate({
      seconds: 90,
      latencyMs: 250,
      concurrency,
      limit: () => 80,
      retryAfterMs: 1000,
      fault: (_, __, luck) => (luck < 0.1 ? OVERLOADED : undefined),
    });
    expect(run.rateBetween(30, 90)).toBeGreaterThan(0.85 * 80);
  });

  test('fills a small server that queues, without flooding it', async () => {
    const run = await simulate({ seconds: 60, latencyMs: 100, workers: 4 });
    expect(run.rateBetween(20, 60)).toBeGreaterThan(0.9 * 40);
    expect(run.mostInFlight).toBeLessThanOrEqual(30);
  });

  test('fills a small server that answers 503, and is seldom refused', async () => {
    const run = await simulate({ seconds: 60, latencyMs: 100, workers: 4, whenFull: OVERLOADED });
    expect(run.failed).toBe(0);
    expect(run.rateBetween(20, 60)).toBeGreaterThan(0.9 * 40);
    expect(run.refused).toBeLessThan(0.05 * run.answered);
  });

  test('keeps to the caps that it is given', async () => {
    expect((await simulate({ seconds: 10, latencyMs: 200, concurrency: 7 })).mostInFlight).toBe(7);
    const { sentAt } = await simulate({ seconds: 10, latencyMs: 200, rate: 25 });
    expect(sentAt.length).toBeGreaterThan(230);
    expect(sentAt.length).toBeLessThanOrEqual(251);
  });

  test('loses no row to 5% of 500s', async () => {
    const fault = (_: unknown, __: number, luck: number): Failure | undefined => (luck < 0.05 ? BROKEN : undefined);
    const run = await simulate({
      seconds: 200,
      rows: 20_000,
      latencyMs: 250,
      limit: () => 200,
      retryAfterMs: 1000,
      fault,
    });
    expect(run).toMatchObject({ answered: 20_000, failed: 0 });
  });
});

describe.each([BROKEN, OVERLOADED, THROTTLED, UNREACHABLE])('an outage of $message', (failure) => {
  test('stops a run that has had no answer within 30 s, and fails no row', async () => {
    const run = await simulate({ seconds: 120, rows: 5000, latencyMs: 100, fault: () => failure });
    expect(run.stop?.message).toContain('The service is down');
    expect(run.endedAtSecond).toBeLessThan(30);
    expect(run.failed).toBe(0);
  });

  test('is waited out for ten minutes, with few requests and no row lost', async () => {
    const fault = (_: unknown, second: number): Failure | undefined =>
      second > 5 && second < 605 ? failure : undefined;
    const run = await simulate({ seconds: 900, rows: 2000, latencyMs: 100, limit: () => 80, fault });
    expect(run).toMatchObject({ answered: 2000, failed: 0, stop: undefined });
    expect(run.sentAt.filter((at) => at > 30_000 && at < 600_000).length).toBeLessThan(80);
  });

  test('stops the run after a quarter of an hour', async () => {
    const run = await simulate({
      seconds: 2000,
      rows: 2000,
      latencyMs: 100,
      limit: () => 80,
      fault: (_, second) => (second > 5 ? failure : undefined),
    });
    expect(run.failed).toBe(0);
    expect(run.endedAtSecond / 60).toBeCloseTo(15, 0);
  });
});

test.each([0, 500])('a cluster of bad rows from row %i fails those rows, not the run', async (first) => {
  const fault = (request: { state: string }): Failure | undefined =>
    rowOf(request) >= first && rowOf(request) < first + 400 ? BROKEN : undefined;
  const run = await simulate({ seconds: 600, rows: 2000, latencyMs: 100, fault });
  expect(run).toMatchObject({ answered: 1600, failed: 400, stop: undefined });
});

test('a row that brings the server down each time fails, and the run ends', async () => {
  let downUntil = 0;
  const fault = (request: { state: string }, second: number): Failure | undefined => {
    if (second >= downUntil && rowOf(request) === 50) downUntil = second + 5;
    return second < downUntil ? UNREACHABLE : undefined;
  };
  const run = await simulate({ seconds: 600, rows: 1000, latencyMs: 100, fault });
  expect(run).toMatchObject({ answered: 999, failed: 1, stop: undefined });
});

test('a service that keeps going down fails no row', async () => {
  const fault = (_: unknown, second: number): Failure | undefined => (second % 30 > 18 ? UNREACHABLE : undefined);
  const run = await simulate({ seconds: 1800, rows: 8000, latencyMs: 100, limit: () => 40, fault });
  expect(run).toMatchObject({ answered: 8000, failed: 0 });
});

test('rows that always get a 429 fail, though the small probe passes', async () => {
  const fault = (request: { state: string }): Failure | undefined => (rowOf(request) >= 0 ? THROTTLED : undefined);
  const run = await simulate({ seconds: 900, rows: 30, latencyMs: 100, fault });
  expect(run).toMatchObject({ failed: 30, stop: undefined });
});

test('probes leave a limit of three a minute to the rows', async () => {
  const run = await simulate({ seconds: 1800, rows: 30, latencyMs: 100, limit: () => 3 / 60 });
  expect(run).toMatchObject({ answered: 30, failed: 0 });
});
