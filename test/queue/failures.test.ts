import { describe, expect, test } from 'vitest';
import { hasRedis } from '../helpers/redis.js';
import { THREE_QUESTIONS, textRows, until } from '../helpers/setup.js';
import { type Fleet, holdReplies, said, setUpFleet } from './fleet.js';

describe.skipIf(!hasRedis)('a queued run', () => {
  test("redoes a killed worker's unanswered rows, and only those", async () => {
    const { worker, start, service } = await setUpFleet(textRows(60));
    // Every job is left partly answered.
    service.reply = ({ text, attempt }) => (/row \d*[05]"/.test(text) && attempt === 1 ? 'hang' : undefined);
    const doomed = await worker('-c 20');
    const run = start('--unordered');
    let lines = 0;
    run.child.stdout?.on('data', (text: string) => (lines += text.split('\n').length - 1));
    await until(() => lines === 48 && service.calls.length === 60);
    doomed.child.kill('SIGKILL');
    await worker();
    const { code, records } = await run.finished;
    expect([code, records.length, service.calls.length, service.boughtTwice]).toEqual([0, 60, 72, 0]);
  });

  test('loses nothing to a worker that gets SIGTERM', async () => {
    const { worker, start, service } = await setUpFleet(textRows(200));
    const release = holdReplies(service);
    const leaving = await worker('-c 4');
    const run = start();
    await until(() => service.calls.length === 4);
    leaving.child.kill('SIGTERM');
    await said(leaving, 'Stopping');
    release();
    expect((await leaving.finished).code).toBe(0);
    expect(service.bought.length).toBeLessThan(40);
    await worker();
    expect((await run.finished).code).toBe(0);
    expect(service.calls).toHaveLength(200);
  });

  /** Kills `label` while a worker has requests in flight. */
  async function killLabel({ worker, start, service }: Fleet, flags = ''): Promise<() => void> {
    const release = holdReplies(service, 5);
    await worker('-c 4 --attempts 1');
    const killed = start(flags);
    await until(() => service.calls.length === 9);
    killed.child.kill('SIGKILL');
    await killed.finished;
    return release;
  }

  test.each(['', '--pack 4', '-m chat:small'])(
    'picks up what workers finished for a killed label %s',
    async (flags) => {
      const rows = textRows(90);
      const fleet = await setUpFleet(rows, THREE_QUESTIONS);
      (await killLabel(fleet, flags))();
      fleet.work.writeRows('rows.jsonl', rows.toReversed());
      const { code, stderr, records } = await fleet.label(flags);
      expect([code, fleet.service.bought.length]).toEqual([0, 270]);
      expect(stderr).toMatch(/Collected \d+ answers/);
      fleet.direct.work.writeRows('rows.jsonl', rows.toReversed());
      const direct = await fleet.direct.label(flags);
      expect(records.map(({ answers }) => answers)).toEqual(direct.records.map(({ answers }) => answers));
    },
  );

  test("waits for a killed label's requests in flight, rather than buy them again", async () => {
    const fleet = await setUpFleet(textRows(50));
    const release = await killLabel(fleet);
    const again = fleet.start();
    await said(again, 'Waiting for the requests of an earlier run');
    release();
    expect((await again.finished).code).toBe(0);
    expect(fleet.service.calls).toHaveLength(50);
  });

  test('is not served a leftover under --refresh', async () => {
    const fleet = await setUpFleet(textRows(9));
    (await killLabel(fleet))();
    const held = fleet.service.calls.slice(5).map(({ text }) => /row (\d)/.exec(text)?.[1] as string);
    await until(async () => (await fleet.reportedIds()).filter((id) => held.includes(id)).length === 4);
    const { records } = await fleet.label('--refresh');
    expect(records.map(({ cached }) => cached)).toEqual(Array(9).fill(false));
  });

  test("is not served a killed label's failures", async () => {
    const fleet = await setUpFleet(textRows(20));
    const release = await killLabel(fleet);
    fleet.service.answer = () => null;
    release();
    await until(() => fleet.service.bought.length >= 9);
    fleet.service.answer = () => undefined;
    const { code, records } = await fleet.label();
    expect([code, records.length]).toEqual([0, 20]);
  });

  test('on Ctrl-C withdraws what has not started, and collects the rest', async () => {
    const { worker, start, service, redis, direct, work } = await setUpFleet(textRows(200));
    const release = holdReplies(service, 10);
    await worker('-c 4');
    const run = start();
    await until(() => service.calls.length === 14);
    run.child.kill('SIGINT');
    await said(run, 'Stopping');
    // The worker is told a moment later, and must not race through its jobs meanwhile.
    service.latencyMs = 200;
    release();
    expect((await run.finished).code).toBe(130);
    await until(async () => (await redis.client.dbsize()) === 0);
    expect(service.calls.length).toBeLessThan(100);
    service.latencyMs = 0;
    await direct.label(`--cache-dir ${work.path('cache')}`);
    expect(service.calls).toHaveLength(200);
  });

  test.each(['loses', 'keeps'])('goes on when Redis restarts and %s its data', async (fate) => {
    const { worker, start, service, redis } = await setUpFleet(textRows(400));
    const release = holdReplies(service, 50);
    await Promise.all([worker('-c 4'), worker('-c 4')]);
    const run = start();
    await until(() => service.calls.length === 58);
    if (fate === 'keeps') await redis.client.save();
    await redis.kill();
    release();
    await redis.up();
    const { code, records, stderr } = await run.finished;
    expect([code, records.length, service.boughtTwice], stderr).toEqual([0, 400, 0]);
  });

  test('does not redo the jobs that Redis brings back from an old snapshot', async () => {
    const { worker, start, service, redis } = await setUpFleet(textRows(400));
    let release = holdReplies(service, 50);
    await Promise.all([worker('-c 4'), worker('-c 4')]);
    const run = start();
    await until(() => service.calls.length >= 58);
    await redis.client.save();
    release();
    release = holdReplies(service, 200);
    await until(() => service.calls.length >= 204);
    await redis.kill();
    release();
    await redis.up();
    const { code, records, stderr } = await run.finished;
    expect([code, records.length, service.boughtTwice], stderr).toEqual([0, 400, 0]);
  });

  test('clears out the rows that a snapshot brings back after the run has moved on', async () => {
    const { worker, start, service, redis } = await setUpFleet(textRows(400));
    let release = holdReplies(service, 50);
    await worker('-c 4');
    const run = start();
    await until(() => service.calls.length >= 54);
    await redis.client.save();
    for (const next of [150, 300]) {
      await redis.kill();
      release();
      release = holdReplies(service, next);
      await redis.up();
      await until(() => service.calls.length >= next + 4);
    }
    release();
    expect((await run.finished).code).toBe(0);
    expect(await redis.client.keys('*:rows:*')).toEqual([]);
  });

  test('keeps the answers that Redis lost before label heard of them', async () => {
    const { worker, start, service, redis, reportedIds } = await setUpFleet(textRows(4));
    const release = holdReplies(service);
    await worker();
    const run = start();
    await until(() => service.calls.length === 4);
    // Nobody can subscribe again until the restart.
    await redis.client.config('SET', 'maxclients', '1');
    await redis.client.call('CLIENT', 'KILL', 'TYPE', 'pubsub');
    release();
    await until(async () => (await reportedIds()).length === 4);
    await redis.kill();
    await redis.up();
    const { code, records, stderr } = await run.finished;
    expect([code, records.length, service.calls.length], stderr).toEqual([0, 4, 4]);
  });

  test('goes on with a worker whose own connection was cut', async () => {
    const { worker, start, service, redis } = await setUpFleet(textRows(100));
    const release = holdReplies(service, 10);
    await worker('-c 4');
    const connections = String(await redis.client.call('CLIENT', 'LIST', 'TYPE', 'normal')).matchAll(/^id=(\d+)/gm);
    const run = start();
    await until(() => service.calls.length === 14);
    for (const [, id] of connections) await redis.client.call('CLIENT', 'KILL', 'ID', id as string);
    release();
    const { code, records, stderr } = await run.finished;
    expect([code, records.length, service.calls.length], stderr).toEqual([0, 100, 100]);
  });

  test('stops when Redis is full', async () => {
    const { worker, label, redis } = await setUpFleet();
    await worker();
    await redis.client.config('SET', 'maxmemory', '1');
    const { code, stderr } = await label();
    expect(code).toBe(4);
    expect(stderr).toMatch(/The queue at .* failed: OOM/);
  });
});
