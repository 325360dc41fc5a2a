import { linkSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseLines } from '../helpers/cli.js';
import { certain, KEY, noul, PRICE_PER_TOKEN, spread } from '../helpers/fake-service.js';
import { ONE_QUESTION, setUp, THREE_QUESTIONS, textRows, until } from '../helpers/setup.js';

test('writes one record for each row, with all its questions in one request', async () => {
  const { service, work, label } = await setUp([{ id: 7, text: 'My parcel is late' }], THREE_QUESTIONS);
  service.answer = ({ key, question }) =>
    ({
      urgent: { ...noul(0.92), house_metric: 3 },
      topic: key === 'topic' && certain(question, 'delivery'),
      tone: key === 'tone' && spread(question, [0.1, 0.3, 0.6]),
    })[key];
  const { code, records, stderr } = await label('--state-fields text --summary summary.json');
  const { tokens } = service.totals;
  expect(code).toBe(0);
  expect(service.calls).toHaveLength(1);
  expect(records).toEqual([
    {
      index: 0,
      row: { id: 7, text: 'My parcel is late' },
      answers: {
        urgent: {
          type: 'noul',
          noul: 0.92,
          house_metric: 3,
          label: true,
          probability: 0.92,
          value: 0.92,
          pass: true,
          confidence: 0.92,
          reason: 'The answer is yes, with probability 0.92; the value 0.92 meets the threshold 0.5.',
        },
        topic: expect.objectContaining({
          choice: 'delivery',
          label: 'delivery',
          probability: 1,
          value: null,
          pass: null,
        }),
        tone: expect.objectContaining({ score: 1.5, label: 'warm', probability: 0.6, value: 0.75, pass: true }),
      },
      model: 'typesafe/jev-latest',
      usage: { input_tokens: tokens, output_tokens: 20, cost: tokens * PRICE_PER_TOKEN },
      cached: false,
      error_kind: null,
      error_message: null,
    },
  ]);
  expect(JSON.parse(work.read('summary.json'))).toEqual({
    rows: 1,
    answered: 1,
    failed: 0,
    skipped: 0,
    cached: 0,
    requests: 1,
    input_tokens: tokens,
    cost: expect.closeTo(tokens * PRICE_PER_TOKEN, 12),
    unpriced_requests: 0,
    seconds: expect.any(Number),
  });
  expect(stderr).toMatch(/^Sending text to typesafe\/jev-latest on Orq \(127\.0\.0\.1:\d+\)\.\n1 row in /);
  expect(stderr).toContain('  topic: delivery 1\n');
});

describe('order', () => {
  test('is the input’s, while rows behind a slow one go on', async () => {
    const { service, label } = await setUp(textRows(600));
    service.reply = ({ text }) =>
      text.includes('"row 0"') ? until(() => service.bought.length === 599).then(() => undefined) : undefined;
    const { records } = await label();
    expect(records.map(({ index }) => index)).toEqual([...records.keys()]);
    expect(records.map(({ row }) => row)).toEqual(textRows(600));
  });

  test('is that of finishing with --unordered', async () => {
    const { service, work } = await setUp(textRows(5));
    const { child, finished } = work.start(['label', 'rows.jsonl', '-q', 'q.yaml', '--unordered']);
    let lines = 0;
    child.stdout.on('data', (text: string) => (lines += parseLines(text).length));
    service.reply = ({ text }) =>
      text.includes('"row 0"') ? until(() => lines === 4).then(() => undefined) : undefined;
    expect(parseLines((await finished).stdout).at(-1).index).toBe(0);
  });
});

describe('streams', () => {
  test('a record comes out while standard input is still open', async () => {
    const { work } = await setUp();
    const { child, finished } = work.start(['label', '-q', 'q.yaml']);
    child.stdin.write('{"text":"first"}\n');
    child.stdout.once('data', () => child.stdin.end('{"text":"second"}\n'));
    expect(parseLines((await finished).stdout).map(({ row }) => row.text)).toEqual(['first', 'second']);
  });

  test('a reader that leaves ends the run quietly, and the spending', async () => {
    const { service, work } = await setUp(textRows(20_000));
    service.latencyMs = 10;
    const { child, finished } = work.start(['label', 'rows.jsonl', '-q', 'q.yaml', '--quiet']);
    child.stdout.once('data', () => child.stdout.destroy());
    expect(await finished).toMatchObject({ code: 0, stderr: '' });
    expect(service.calls.length).toBeLessThan(1000);
  });

  test('a reader that waits holds the run back, and then gets every record', async () => {
    const { service, work } = await setUp(textRows(3000, 'x'.repeat(500)));
    const { child, finished } = work.start(['label', 'rows.jsonl', '-q', 'q.yaml']);
    child.stdout.pause();
    for (
      let before = -1;
      before !== service.calls.length || before === 0;
      await new Promise((wake) => setTimeout(wake, 300))
    ) {
      before = service.calls.length;
    }
    expect(service.calls.length).toBeLessThan(2000);
    child.stdout.resume();
    expect(parseLines((await finished).stdout)).toHaveLength(3000);
  });
});

describe('the model', () => {
  test('is Jev through TypeSafe when only its key is set', async () => {
    const { service, work, label } = await setUp();
    work.env.ORQ_API_KEY = '';
    expect((await label()).records[0].model).toBe('jev-1.13.0');
    expect(service.calls[0]).toMatchObject({ path: '/v1/systemone', body: { model: 'jev-latest' } });
  });

  test('must have a key, and the message says which', async () => {
    const { work, label } = await setUp();
    Object.assign(work.env, { ORQ_API_KEY: '', TYPESAFE_API_KEY: '' });
    const { code, stderr } = await label();
    expect(code).toBe(2);
    expect(stderr).toMatch(/ORQ_API_KEY.*TYPESAFE_API_KEY.*-m local/);
  });

  test('is reached with or without the router’s path in the base URL', async () => {
    const { service, work, label } = await setUp();
    work.env.ORQ_BASE_URL += '/v3/router/';
    expect((await label()).code).toBe(0);
    expect(service.calls[0]?.path).toBe('/v3/router/decisions');
  });

  test('is asked no more at once than -c says', async () => {
    const { service, label } = await setUp(textRows(60));
    service.latencyMs = 20;
    await label('-c 3');
    expect(service.totals.mostInFlight).toBe(3);
  });
});

test.each([
  ['-c 0', '--concurrency must be a whole number of 1 or more, not 0.'],
  ['--rate fast', 'It takes a number.'],
  ['--below 0.8', '--escalate and --below go together'],
  ['--refresh soon', '--refresh takes an age such as'],
  ['--no-cache --refresh', '--refresh does nothing with --no-cache'],
  ['--price 0,042', 'Write 0.042'],
  ['--quiet --verbose', 'contradict'],
  ['--state hello', '--state takes the place of a file'],
  ['--state-fields txet', 'The input has no field "txet". Did you mean "text"?'],
  ['--summary rows.jsonl', '--summary would overwrite rows.jsonl'],
  ['--summary missing/summary.json', 'Cannot write missing/summary.json'],
  ['-o out.jsonl --summary ./out.jsonl', '--summary would overwrite ./out.jsonl'],
  ['-o out.jsonl --summary out.retry.jsonl', '--summary would overwrite out.retry.jsonl'],
  ['--summary -', 'Standard output carries the records'],
  ['-o q.yaml --format jsonl', 'is also an input'],
  ['--gate urgnet.mean>0', 'Did you mean "urgent.mean"?'],
  ['--pack -m judge/chat', '--pack needs a hosted decision model'],
  ['--max-cost 1 -m chat:small', 'Add --price'],
])('%s is refused before any request', async (flags, message) => {
  const { service, label } = await setUp();
  const { code, stderr, stdout } = await label(flags);
  expect({ code, stdout, requests: service.calls.length }).toEqual({ code: 2, stdout: '', requests: 0 });
  expect(stderr).toContain(message);
});

test.each([symlinkSync, linkSync])('--summary does not overwrite an input through a link (%#)', async (link) => {
  const { work, label } = await setUp();
  const before = work.read('rows.jsonl');
  link(work.path('rows.jsonl'), work.path('summary.json'));
  const { code, stderr } = await label('--summary summary.json');
  expect([code, work.read('rows.jsonl')]).toEqual([2, before]);
  expect(stderr).toContain('--summary would overwrite summary.json');
});

test('--summary does not overwrite the output through a linked folder', async () => {
  const { work, label } = await setUp();
  symlinkSync(work.path('.'), work.path('here'));
  const { code, stderr } = await label('-o out.jsonl --summary here/out.jsonl');
  expect([code, stderr]).toEqual([2, expect.stringContaining('--summary would overwrite here/out.jsonl')]);
});

test.each([
  ['-', 'stdout'],
  ['/dev/stderr', 'stderr'],
] as const)('--summary %s goes to %s', async (name, stream) => {
  const { label } = await setUp();
  const finished = await label(`-o out.jsonl --quiet --summary ${name}`);
  expect(JSON.parse(finished[stream])).toMatchObject({ rows: 3, answered: 3 });
});

test('a file straight after --pack or --refresh is a file', async () => {
  const { work } = await setUp(textRows(2));
  work.writeRows('more.jsonl', textRows(1, 'more'));
  const { stdout } = await work.run('label -q q.yaml --refresh more.jsonl --pack rows.jsonl');
  expect(parseLines(stdout).map(({ row }) => row.text)).toEqual(['more 0', 'row 0', 'row 1']);
});

test('gates decide the exit code', async () => {
  const { service, label } = await setUp();
  service.answer = () => noul(0.7);
  expect((await label('--gate urgent.mean>=0.7')).code).toBe(0);
  const { code, stderr } = await label('--gate urgent.mean>=0.8 --quiet');
  expect({ code, stderr }).toEqual({ code: 1, stderr: 'gate FAILED: urgent.mean>=0.8: it is 0.7\n' });
});

test('gates judge the whole file after retried rows are merged into it', async () => {
  const { service, work, label } = await setUp([...textRows(2), { text: '' }]);
  service.reply = ({ text, attempt }) => (text.includes('row 1') && attempt === 1 ? { status: 409 } : undefined);
  await label('-o out.csv');
  const { code, stderr } = await work.run('label out.retry.jsonl -q q.yaml -o out.csv --gate urgent.skipped<=0');
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('urgent.skipped<=0: it is 1') });
});

test.each([
  [{ text: 'x' }, '--gate urgent.accuracy>=0.9', 'The input has no field "truth"'],
  [{ text: 'x', turth: 'yes' }, '', 'its "turth" would be sent'],
])('gold that %j lacks is refused before any request where it matters', async (row, flags, message) => {
  const { service, label } = await setUp([row], ONE_QUESTION.replace('kind:', 'gold: truth, kind:'));
  expect(await label(flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(service.calls).toEqual([]);
});

test('a typed row needs no file, and an empty input is a clean run', async () => {
  const { service, work } = await setUp([], ONE_QUESTION);
  expect(await work.run('label rows.jsonl -q q.yaml')).toMatchObject({ code: 0, stdout: '' });
  await work.run(['label', '-q', 'q.yaml', '--state', 'Help, now']);
  expect(service.calls.map(({ body }) => body.state)).toEqual(['Help, now']);
});

test('a key that the service echoes is never shown', async () => {
  const { service, work, label } = await setUp();
  service.reply = () => ({ status: 400, body: { error: { message: `Bad request with ${KEY}` } } });
  const echoed = await label('--verbose');
  expect(echoed.stdout + echoed.stderr + work.read('rows.retry.jsonl')).not.toContain(KEY);
  expect(echoed.records[0].error_message).toContain('[key]');
});
