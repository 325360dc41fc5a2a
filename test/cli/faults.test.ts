import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parseLines } from '../helpers/cli.js';
import { noul, type Reply, refusal } from '../helpers/fake-service.js';
import { setUp, THREE_QUESTIONS, textRows } from '../helpers/setup.js';

const QUICK = '--attempts 3 --backoff 0.01';

describe('a fault of one row', () => {
  test.each<[string, Reply, string, number]>([
    ['a 500', refusal(500, 'Oops'), 'api_status', 3],
    ['a 408', refusal(408, 'Slow'), 'api_status', 3],
    ['a 499', refusal(499, 'Gone'), 'api_status', 3],
    ['a dropped connection', 'drop', 'api_connection', 3],
    ['no reply', 'hang', 'timeout', 3],
    ['a reply that stalls', 'stall', 'timeout', 3],
    ['an unknown 400', refusal(400, 'Odd'), 'api_status', 1],
    ['a firewall’s page', { status: 403, body: '<html>Blocked</html>' }, 'api_status', 1],
    ['broken JSON', { status: 200, body: '{"answers":' }, 'parse', 1],
  ])('%s fails only that row', async (_, reply, kind, attempts) => {
    const { service, work, label } = await setUp();
    service.reply = ({ text }) => (text.includes('row 1') ? reply : undefined);
    const { code, records } = await label(`${QUICK} --timeout ${kind === 'timeout' ? 1.5 : 60}`);
    expect(code).toBe(3);
    expect(records.map((record) => record.error_kind)).toEqual([null, kind, null]);
    expect(records[1].answers).toEqual({});
    expect(service.calls.filter(({ text }) => text.includes('row 1'))).toHaveLength(attempts);
    expect(parseLines(work.read('rows.retry.jsonl'))).toEqual([records[1]]);
  });

  test('a dropped connection may have been billed, so its cost is unknown', async () => {
    const { service, work, label } = await setUp(textRows(1));
    service.reply = ({ attempt }) => (attempt === 1 ? 'drop' : undefined);
    expect((await label(`${QUICK} --summary summary.json`)).code).toBe(0);
    expect(JSON.parse(work.read('summary.json'))).toMatchObject({ requests: 2, unpriced_requests: 1 });
  });

  test.each<[string, unknown, string]>([
    ['missing', null, 'parse'],
    ['of the wrong type', noul(0.5), 'parse'],
    ['an unknown label', { type: 'choice', choice: 'weather' }, 'parse'],
    ['out of range', { type: 'choice', choice: 'other', probabilities: { other: 1.5 } }, 'parse'],
    ['a refusal', { type: 'refusal' }, 'refusal'],
  ])('an answer that is %s fails its row, which keeps its other answers', async (_, answer, kind) => {
    const { service, label } = await setUp(textRows(1), THREE_QUESTIONS);
    service.answer = ({ key }) => (key === 'topic' ? answer : undefined);
    const [record] = (await label()).records;
    expect(record.error_kind).toBe(kind);
    expect(Object.keys(record.answers)).toEqual(['urgent', 'tone']);
    expect(service.calls).toHaveLength(1);
  });

  test('passes on a later attempt, which --verbose shows', async () => {
    const { service, work, label } = await setUp();
    service.reply = ({ attempt }) => (attempt === 1 ? refusal(502, 'Bad gateway') : undefined);
    const { code, stderr } = await label(`${QUICK} --verbose`);
    expect(code).toBe(0);
    expect(stderr).toContain('HTTP 502 from Orq: Bad gateway. Asking again');
    expect(work.has('rows.retry.jsonl')).toBe(false);
  });

  test.each([
    ['seconds', () => ({ 'retry-after': '1' })],
    ['milliseconds', () => ({ 'retry-after-ms': '1000' })],
    ['a date', () => ({ 'retry-after': new Date(Date.now() + 2100).toUTCString() })],
  ])('a Retry-After in %s is waited for', async (_, headers) => {
    const { service, label } = await setUp(textRows(1));
    service.reply = ({ attempt }) => (attempt === 1 ? { ...refusal(429, 'Slow down'), headers: headers() } : undefined);
    expect((await label(QUICK)).code).toBe(0);
    const [first, second] = service.calls.map(({ at }) => at) as [number, number];
    expect(second - first).toBeGreaterThan(990);
  });
});

describe('a fault of the run', () => {
  test.each<[Reply, string]>([
    [refusal(401, 'Unknown key'), 'Check ORQ_API_KEY'],
    [refusal(402, 'No credit'), 'Add credit'],
    [refusal(429, 'Spent', 'budget_exceeded'), 'raise the budget'],
    [refusal(404, 'model x not found'), 'classifyq models'],
    [refusal(400, 'model x does not support classify'), 'classifyq models'],
    [refusal(404, 'Not found'), 'A gateway older than'],
    [refusal(501, 'No decisions here'), 'Load a decision model'],
    [refusal(400, 'Odd'), 'The first 20 rows were all rejected'],
    [{ ...refusal(429, 'Tomorrow'), headers: { 'retry-after': '3600' } }, 'a wait of 60 min'],
  ])('%j stops it with exit 4', async (reply, advice) => {
    const { service, work, label } = await setUp(textRows(2000));
    service.reply = () => reply;
    const { code, stderr } = await label('-o out.jsonl -c 10');
    expect(code).toBe(4);
    expect(stderr).toContain(advice);
    expect(service.calls.length).toBeLessThan(60);
    expect([work.has('out.jsonl'), work.has('out.retry.jsonl')]).toEqual([false, false]);
  });

  test('an outage in mid-run is waited out, and uses up no attempts', async () => {
    const { service, label } = await setUp(textRows(200));
    let probes = 0;
    service.reply = ({ text }) => {
      if (text.includes('Connection test')) probes++;
      return service.totals.answered >= 50 && probes < 2 ? refusal(503, 'Down') : undefined;
    };
    const { code, records, stderr } = await label('--attempts 2 --backoff 0.05');
    expect(stderr).toMatch(/The service is not answering[^]*The service is answering again/);
    expect({ code, rows: records.length }).toEqual({ code: 0, rows: 200 });
  });
});

describe('--max-cost', () => {
  test('is never passed by parallel requests, and the same command goes on from there', async () => {
    const { service, work, label } = await setUp(textRows(150));
    service.latencyMs = 20;
    const first = await label('--max-cost 0.001 -c 64 --summary summary.json');
    expect(first.code).toBe(4);
    expect(first.stderr).toContain('could pass --max-cost 0.001');
    const { cost } = JSON.parse(work.read('summary.json'));
    expect(cost).toBeGreaterThan(0.0009);
    expect(cost).toBeLessThanOrEqual(0.001);
    expect((await label('--max-cost 0.001')).records).toHaveLength(150);
    expect(service.boughtTwice).toBe(0);
  });

  test('of 0 answers from the cache alone, with no key', async () => {
    const { service, work, label } = await setUp(textRows(3));
    await label('--limit 2');
    work.env.ORQ_API_KEY = work.env.TYPESAFE_API_KEY = '';
    expect((await label('--limit 2 --max-cost 0')).code).toBe(0);
    const { code, records } = await label('--max-cost 0');
    expect({ code, rows: records.length, requests: service.calls.length }).toEqual({ code: 4, rows: 2, requests: 2 });
    expect((await label('--max-cost 0 --price 0')).code).toBe(4);
    expect(service.calls).toHaveLength(2);
  });
});

test('a call with no usage is unpriced, never free', async () => {
  const { service, work, label } = await setUp(textRows(2));
  service.reply = () => ({ status: 200, body: { answers: { urgent: noul(1) } } });
  expect((await label('--summary summary.json')).records[0].usage.cost).toBeNull();
  expect(JSON.parse(work.read('summary.json'))).toMatchObject({ cost: null, unpriced_requests: 2 });
});

test('--price prices a service that reports no cost, and a reported cost wins', async () => {
  const { label } = await setUp(textRows(1));
  const [listed] = (await label('--price 2 -m typesafe:jev-latest')).records;
  expect(listed.usage.cost).toBeCloseTo(listed.usage.input_tokens * 2e-6, 12);
  const [reported] = (await label('--price 2')).records;
  expect(reported.usage.cost).toBeCloseTo(reported.usage.input_tokens * 0.042e-6, 12);
});

test('a computed cost has no noise in its last digits', async () => {
  const { service, label } = await setUp(textRows(1));
  service.reply = () => ({ status: 200, body: { answers: { urgent: noul(1) }, usage: { input_tokens: 300 } } });
  expect((await label()).stdout).toContain('"cost":0.0000126}');
});

test('a proxy that is no URL is named, without its password', async () => {
  const { work, label } = await setUp();
  work.env.https_proxy = 'me:hunter2@127.0.0.1:1';
  expect(await label()).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^error: HTTPS_PROXY must be a URL, such as \S+\n$/),
  });
});

test('requests go through the proxy unless NO_PROXY names the host', async () => {
  const { service, work, label } = await setUp(textRows(40));
  let tunnels = 0;
  const proxy = createServer().on('connect', (_, socket) => {
    tunnels++;
    const onward = connect(Number(new URL(service.url).port), '127.0.0.1', () =>
      socket.write('HTTP/1.1 200 OK\r\n\r\n'),
    );
    socket
      .on('error', () => {})
      .pipe(onward)
      .on('error', () => {})
      .pipe(socket);
  });
  await new Promise<void>((done) => proxy.listen(0, '127.0.0.1', done));
  onTestFinished(() => void proxy.close());
  Object.assign(work.env, { http_proxy: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`, no_proxy: '' });
  await label('--no-cache');
  expect(tunnels).toBe(0);
  work.env.NO_PROXY = '';
  expect((await label('--no-cache -c 2')).code).toBe(0);
  expect(tunnels).toBeGreaterThan(0);
  expect(tunnels).toBeLessThan(10);
});
