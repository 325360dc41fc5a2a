import { spawn } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ROOT, Workdir } from '../helpers/cli.js';
import { refusal } from '../helpers/fake-service.js';
import { hasRedis } from '../helpers/redis.js';
import { startService, textRows } from '../helpers/setup.js';
import { said, setUpFleet } from './fleet.js';

describe.skipIf(!hasRedis)('a queued run', () => {
  test('says when there is no worker on its database', async () => {
    const { worker, work, redis } = await setUpFleet();
    await worker();
    const { code, stdout, stderr } = await work.run(`label rows.jsonl -q q.yaml --queue ${redis.url}/1`);
    expect([code, stdout]).toEqual([4, '']);
    expect(stderr).toContain(`No worker is listening on ${redis.url}/1`);
  });

  test.each(['', '-m typesafe:jev-latest'])('stops with the cause when the key is wrong %s', async (flags) => {
    const { worker, label } = await setUpFleet();
    await worker('', { ORQ_API_KEY: 'wrong-key', TYPESAFE_API_KEY: 'wrong-key' });
    const { code, stdout, stderr } = await label(flags);
    expect([code, stdout]).toEqual([4, '']);
    expect(stderr).toMatch(/error: .*HTTP 401.*Check \w+_API_KEY/);
    expect(stderr).not.toContain('wrong-key');
  });

  test('stops when the credit runs out, and the same worker serves the next run', async () => {
    const { worker, label, service } = await setUpFleet(textRows(60));
    service.reply = () => (service.bought.length >= 20 ? refusal(402, 'No credit') : undefined);
    await worker();
    const first = await label();
    expect(first.code).toBe(4);
    expect(first.stderr).toMatch(/error: .*No credit/);
    service.reply = () => undefined;
    expect((await label()).code).toBe(0);
    expect(service.bought).toHaveLength(60);
  });

  test('goes on without a worker whose key is wrong, and one with another endpoint', async () => {
    const { worker, label, service } = await setUpFleet(textRows(200));
    const other = await startService();
    service.latencyMs = 30;
    await Promise.all([worker('-c 4'), worker('', { TYPESAFE_API_KEY: 'wrong-key' }), worker('', other.env)]);
    const { code, stderr } = await label('-m typesafe:jev-latest');
    expect([code, service.bought.length, other.calls.length]).toEqual([0, 200, 0]);
    expect(stderr).toMatch(/warning: Worker \S+ takes no part. HTTP 401/);
    expect(stderr).toContain(`is at ${other.url}/v1/systemone, which is not this run's`);
  });

  test('takes its rows from a worker whose service goes down', async () => {
    const { worker, start, service } = await setUpFleet(textRows(100));
    await worker('--backoff 0.01');
    // Only the first worker's rows and its own checks fail, which is how it looks when its server alone is down.
    let isAlone = true;
    service.reply = ({ text }) =>
      (isAlone && service.bought.length >= 10) || text.includes('Connection test') ? refusal(503, 'Down') : undefined;
    const run = start();
    await said(run, 'The service is not answering');
    isAlone = false;
    await worker();
    const { code, records } = await run.finished;
    expect([code, records.length, service.boughtTwice]).toEqual([0, 100, 0]);
  });

  test('sends each model to the workers that have its key', async () => {
    const { worker, label } = await setUpFleet(textRows(30));
    await Promise.all([worker('', { ORQ_API_KEY: '' }), worker('', { TYPESAFE_API_KEY: '', TYPESAFE_BASE_URL: '' })]);
    const { code, stderr, records } = await label('-m typesafe:jev-latest --escalate judge/one --below 0.8');
    expect(code).toBe(0);
    expect(new Set(records.map(({ model }) => model))).toEqual(new Set(['jev-1.13.0', 'judge/one']));
    expect(stderr).not.toContain('warning');
  });

  test.each([
    ['local:./model', 'It was not started with -m local:./model.'],
    ['openrouter:typesafe/jev-latest', 'OPENROUTER_API_KEY is not set.'],
  ])('cannot make a worker ask %s', async (model, message) => {
    const { worker, label } = await setUpFleet();
    await worker();
    const { code, stderr } = await label(`-m ${model}`);
    expect(code).toBe(2);
    expect(stderr).toContain(message);
  });

  test('takes no answers from a worker of another version', async () => {
    const { worker, label, service, redis } = await setUpFleet();
    const copy = new Workdir(service.env);
    for (const name of ['bin', 'dist']) cpSync(join(ROOT, name), copy.path(name), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules'), copy.path('node_modules'));
    copy.write('package.json', '{"type": "module", "version": "0.0.1"}');
    const child = spawn(process.execPath, [copy.path('bin/classifyq.js'), 'worker', '--queue', redis.url], {
      env: copy.env,
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    await said({ child }, 'is serving');
    const alone = await label();
    expect([alone.code, service.calls.length]).toEqual([4, 0]);
    expect(alone.stderr).toContain('It is classifyq 0.0.1');
    await worker();
    expect((await label()).code).toBe(0);
  });
});
