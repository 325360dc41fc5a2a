import { spawnSync } from 'node:child_process';
import { label, parseQuestions, worker } from 'classifyq';
import { describe, expect, test } from 'vitest';
import { Workdir } from '../helpers/cli.js';
import { KEY, noul, PRICE_PER_TOKEN, refusal } from '../helpers/fake-service.js';
import { freePort, hasRedis, RedisServer } from '../helpers/redis.js';
import { ONE_QUESTION, setUp, THREE_QUESTIONS, textRows, until } from '../helpers/setup.js';
import { tinyEncoder, writeFiles } from '../local/tiny-encoder.js';
import { holdReplies, setUpFleet, startWorker } from './fleet.js';

const JURY = `questions:
  urgent: {kind: noul, instructions: Is this urgent?, judges: [judge/one, "typesafe:jev-latest", "chat:small"]}
`;

describe.skipIf(!hasRedis)('a queued run', () => {
  test.each([
    ['three questions', THREE_QUESTIONS, ''],
    ['a jury', JURY, ''],
    ['escalation', THREE_QUESTIONS, '--escalate judge/two --below 0.7'],
    ['packs', THREE_QUESTIONS, '--pack 8'],
    ['a price of its own', ONE_QUESTION, '-m typesafe:other --price 3 --max-cost 1'],
  ])('gives the output and the summary of a direct run: %s', async (_, questions, flags) => {
    const fleet = await setUpFleet(textRows(120), questions);
    await Promise.all([fleet.worker(), fleet.worker()]);
    const [queued, direct] = await Promise.all([
      fleet.label(`--summary s.json ${flags}`),
      fleet.direct.label(`--summary s.json ${flags}`),
    ]);
    expect(queued.code, queued.stderr).toBe(0);
    expect(queued.records).toHaveLength(120);
    expect(queued.stdout).toBe(direct.stdout);
    const [ours, theirs] = [fleet.work, fleet.direct.work].map((work) => ({
      ...JSON.parse(work.read('s.json')),
      seconds: 0,
    }));
    expect(ours).toEqual(theirs);
    await until(async () => (await fleet.redis.client.dbsize()) === 0);
  });

  test('shares its cache with a direct run', async () => {
    const { worker, label, direct, work, service } = await setUpFleet();
    await worker();
    await label();
    const { records } = await direct.label(`--cache-dir ${work.path('cache')}`);
    expect(records.map(({ cached }) => cached)).toEqual([true, true, true]);
    expect(service.totals.requests).toBe(3);
  });

  test('gets the answers of a direct run from a local model', async () => {
    const questions =
      'questions:\n  topic: {kind: choice, instructions: What is it about?, criteria: [billing, other]}';
    const { worker, label, direct, work } = await setUpFleet(textRows(80), questions);
    const model = `-m local:${writeFiles(work.path('tiny'), tinyEncoder())}`;
    await worker(model);
    const [queued, alone] = await Promise.all([label(model), direct.label(model)]);
    expect(queued.records, queued.stderr).toHaveLength(80);
    expect(queued.stdout).toBe(alone.stdout);
  });

  test('retries in the worker, counts each attempt, and asks a failed row again in the next run', async () => {
    const { worker, label, work, service } = await setUpFleet();
    service.reply = ({ text }) => (text.includes('row 1') ? refusal(500, 'Broken') : undefined);
    await worker('--attempts 3 --backoff 0');
    const first = await label('-o out.jsonl --summary s.json');
    expect(first.code).toBe(3);
    expect(JSON.parse(work.read('out.retry.jsonl'))).toMatchObject({ index: 1, error_kind: 'api_status' });
    expect(JSON.parse(work.read('s.json'))).toMatchObject({ failed: 1, requests: 5 });
    service.reply = () => undefined;
    expect((await label()).records.map(({ cached }) => cached)).toEqual([true, false, true]);
  });

  test('writes the other rows of a batch while one is slow', async () => {
    const { worker, start, service } = await setUpFleet(textRows(300));
    service.reply = ({ text }) => (text.includes('"row 0"') ? 'hang' : undefined);
    await worker('-c 2');
    let lines = 0;
    start('--unordered').child.stdout?.on('data', (text: string) => (lines += text.split('\n').length - 1));
    await until(() => lines >= 299);
    expect(lines).toBe(299);
  });

  test('keeps few rows in Redis, each with an expiry, and no key or URL', async () => {
    const { worker, start, service, redis } = await setUpFleet(textRows(20_000));
    holdReplies(service, 100);
    await worker('-c 4');
    start();
    await until(async () => service.calls.length >= 104 && !JSON.stringify(await redis.dump()).includes('row 0\\'));
    const dump = await redis.dump();
    const text = JSON.stringify(dump);
    expect(text.match(/row \d/g)?.length).toBeLessThan(500);
    for (const secret of [KEY, '127.0.0.1']) expect(text).not.toContain(secret);
    const withRows = Object.keys(dump).filter((key) => dump[key]?.includes('row '));
    expect(withRows).toHaveLength(1);
    expect(await redis.client.ttl(withRows[0] as string)).toBeGreaterThan(0);
  });

  test('stays under --max-cost, though attempts that time out may be billed', async () => {
    const { worker, label, service, work } = await setUpFleet(textRows(1));
    service.reply = () => 'hang';
    await worker('--timeout 1 --backoff 0 --attempts 9');
    // Room for two reservations of about 370 tokens.
    const { code, stderr } = await label(`--max-cost ${900 * PRICE_PER_TOKEN} --summary s.json`);
    expect([code, service.calls.length]).toEqual([4, 2]);
    expect(stderr).toContain('--max-cost');
    expect(JSON.parse(work.read('s.json'))).toMatchObject({ requests: 2, unpriced_requests: 2 });
  });

  test('gives a row no more attempts under a cap than without', async () => {
    const { worker, label, service } = await setUpFleet();
    service.reply = ({ text }) => (text.includes('row 1') ? 'hang' : undefined);
    await worker('--timeout 1 --backoff 0 --attempts 3');
    const { records } = await label('--max-cost 1');
    expect(records.map((record) => record.error_kind)).toEqual([null, 'timeout', null]);
    expect(service.calls.filter(({ text }) => text.includes('row 1'))).toHaveLength(3);
  });

  test.each([
    ['label', '--rate 20', ''],
    ['one worker', '', '--rate 20'],
  ])('holds all workers to a --rate given to %s', async (_, labelFlags, workerFlags) => {
    const fleet = await setUpFleet(textRows(40));
    await Promise.all([fleet.worker(workerFlags), fleet.worker(), fleet.worker()]);
    expect((await fleet.label(labelFlags)).code).toBe(0);
    const times = fleet.service.calls.map(({ at }) => at);
    expect(Math.max(...times) - Math.min(...times)).toBeGreaterThan(1500);
  });

  test("pauses a worker for another's 429", async () => {
    const fleet = await setUpFleet(textRows(1));
    fleet.service.reply = (call) =>
      call === fleet.service.calls[0] ? { ...refusal(429, 'Slow down'), headers: { 'retry-after': '4' } } : undefined;
    const first = await fleet.worker();
    const stopped = fleet.start();
    await until(async () => (await fleet.redis.client.keys('*pause:*')).length > 0);
    for (const { child } of [first, stopped]) child.kill('SIGKILL');
    await fleet.worker();
    expect((await fleet.label()).code).toBe(0);
    const [refused, next] = fleet.service.calls.map(({ at }) => at) as [number, number];
    expect(next - refused).toBeGreaterThan(3900);
  });

  test("holds a worker's -c over several runs", async () => {
    const { worker, label, service } = await setUpFleet(textRows(60));
    service.latencyMs = 30;
    await worker('-c 3');
    const runs = await Promise.all([label('-m judge/one'), label('-m judge/two')]);
    expect(runs.map(({ code }) => code)).toEqual([0, 0]);
    expect(service.totals.mostInFlight).toBe(3);
  });

  test('works through the library', async () => {
    const { redis, service } = await setUpFleet();
    service.answer = () => noul(0.9);
    const stop = new AbortController();
    const serving = worker({ queue: redis.url, env: service.env, signal: stop.signal });
    const labels = [];
    for await (const { answers } of label(textRows(2), parseQuestions(ONE_QUESTION), {
      queue: redis.url,
      cache: false,
      env: {},
    }))
      labels.push(answers.urgent?.label);
    stop.abort();
    await serving;
    expect(labels).toEqual([true, true]);
  });

  test('takes a password and TLS, and never prints the password', async () => {
    const { service, work } = await setUp();
    const label = (flags: string) => work.run(`label rows.jsonl -q q.yaml ${flags}`);
    const [key, cert, port] = [work.path('key.pem'), work.path('cert.pem'), await freePort()];
    const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1'];
    spawnSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject]);
    const tls = `--tls-port ${port} --tls-cert-file ${cert} --tls-key-file ${key} --tls-auth-clients no`;
    await RedisServer.start([...tls.split(' '), '--requirepass', 'hunter/2%']);
    const untrusted = await label(`--queue rediss://:hunter%2F2%25@127.0.0.1:${port}`);
    work.env.NODE_EXTRA_CA_CERTS = cert;
    const env = { ...service.env, NODE_EXTRA_CA_CERTS: cert, CLASSIFYQ_QUEUE_PASSWORD: 'hunter/2%' };
    const serving = await startWorker(`--queue rediss://127.0.0.1:${port}/2`, env);
    const runs = await Promise.all(
      ['hunter%2F2%25', 'hunter3', 'hunter/2%', 'hunter%'].map((password) =>
        label(`--queue rediss://:${password}@127.0.0.1:${port}/2`),
      ),
    );
    serving.child.kill();
    expect([untrusted, ...runs].map(({ code }) => code)).toEqual([4, 0, 4, 2, 4]);
    expect(untrusted.stderr).toContain('certificate');
    expect(runs[1]?.stderr).toContain('WRONGPASS');
    for (const { stderr } of [untrusted, ...runs, await serving.finished]) expect(stderr).not.toContain('hunter');
  });
});

describe('without Redis', () => {
  test("label refuses the workers' flags by name", async () => {
    const { code, stderr } = await (await setUp()).label(
      `--queue redis://127.0.0.1:${await freePort()} -c 4 --timeout 9`,
    );
    expect(code).toBe(2);
    expect(stderr).toContain('Give --concurrency, --timeout to `classifyq worker`');
  });

  test('label and worker say that it cannot be reached', async () => {
    const { work } = await setUp();
    const url = `redis://127.0.0.1:${await freePort()}`;
    for (const { code, stderr } of await Promise.all(
      ['label rows.jsonl -q q.yaml', 'worker'].map((command) => work.run(`${command} --queue ${url}`)),
    )) {
      expect(code).toBe(4);
      expect(stderr).toContain(`Cannot use the queue at ${url}: connect ECONNREFUSED`);
    }
  });

  test.each([
    ['', 'nothing to serve'],
    [' -m judge/one', 'takes local models'],
  ])('a worker with no key and "%s" does not start', async (flags, message) => {
    const { code, stderr } = await new Workdir().run(`worker --queue redis://127.0.0.1:${await freePort()}${flags}`);
    expect(code).toBe(2);
    expect(stderr).toContain(message);
  });
});
