import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Store } from '../../src/run/cache/store.js';
import { parseLines, type Workdir } from '../helpers/cli.js';
import { KEY, refusal } from '../helpers/fake-service.js';
import { ONE_QUESTION, setUp, THREE_QUESTIONS, textRows, until } from '../helpers/setup.js';

const LABEL = ['label', 'rows.jsonl', '-q', 'q.yaml', '-o', 'out.jsonl'];
const answersOf = (records: any[]): unknown[] => records.map(({ answers }) => answers);

async function alterCache(work: Workdir, sql: string): Promise<void> {
  const store = await Store.open(work.path('cache/answers.db'));
  store.execute(sql);
  store.close();
}
const age = (work: Workdir, days: number): Promise<void> =>
  alterCache(work, `update replies set bought = bought - ${days} * 86400000`);

describe('an answer is bought once', () => {
  test('over two runs', async () => {
    const { service, label } = await setUp(textRows(3), THREE_QUESTIONS);
    const [first, second] = [await label(), await label()];
    expect(service.calls).toHaveLength(3);
    expect(answersOf(second.records)).toEqual(answersOf(first.records));
    expect(second.records[0]).toMatchObject({ cached: true, usage: { input_tokens: 0, cost: 0 } });
  });

  test('when questions are added, renamed or given another threshold', async () => {
    const { service, work, label } = await setUp(textRows(1));
    await label();
    work.write('q.yaml', THREE_QUESTIONS.replace('urgent: {', 'pressing: {threshold: 0.9, '));
    expect((await label()).records[0]).toMatchObject({ cached: false, answers: { pressing: { type: 'noul' } } });
    expect(Object.keys(service.calls[1]?.body.questions)).toEqual(['topic', 'tone']);
  });

  test('when a new first question names the same fields in another order', async () => {
    const old = '  old: {kind: noul, instructions: "Does {{ b }} answer {{ a }}?"}\n';
    const { service, work, label } = await setUp([{ a: 'x', b: 'y' }], `questions:\n${old}`);
    await label();
    work.write('q.yaml', `questions:\n  new: {kind: noul, instructions: "Is {{ a }} like {{ b }}?"}\n${old}`);
    await label();
    expect(service.bought.map(({ key }) => key)).toEqual(['old', 'new']);
  });

  test.each(['', '--no-cache'])('for identical rows, even in flight %s', async (flag) => {
    const { service, label } = await setUp(Array.from({ length: 900 }, (_, at) => ({ text: `row ${at % 3}` })));
    service.latencyMs = 30;
    const { records } = await label(flag);
    expect(service.calls).toHaveLength(3);
    expect(records.filter(({ answers }) => answers.urgent)).toHaveLength(900);
  });

  test('if it is a refusal, or a good part of a failed row; a failure is asked again', async () => {
    const { service, label } = await setUp(textRows(1), THREE_QUESTIONS);
    service.answer = ({ key }) => ({ urgent: { type: 'refusal' }, topic: null })[key];
    await label();
    service.answer = () => undefined;
    expect((await label()).records[0].error_kind).toBe('refusal');
    expect(Object.keys(service.calls[1]?.body.questions)).toEqual(['topic']);
  });

  test('by processes that share a cache', async () => {
    const { service, work } = await setUp();
    const names = ['a', 'b', 'c', 'd'].map((name) => work.writeRows(`${name}.jsonl`, textRows(300, name)));
    const runs = await Promise.all(names.map((name) => work.run(`label ${name} -q q.yaml`)));
    expect(runs.map(({ code }) => code)).toEqual([0, 0, 0, 0]);
    await work.run(`label ${names.join(' ')} -q q.yaml`);
    expect(service.calls).toHaveLength(1200);
  });
});

test.each([
  ['the order of labels', THREE_QUESTIONS.replace('billing, delivery', 'delivery, billing'), ''],
  ['the order of fields', THREE_QUESTIONS, '--state-fields b,a'],
  ['the model', THREE_QUESTIONS, '-m judge/one'],
  ['the endpoint', THREE_QUESTIONS, '-m typesafe:typesafe/jev-latest'],
])('a change in %s asks again', async (_, questions, flags) => {
  const { service, work, label } = await setUp([{ a: 1, b: 2 }], THREE_QUESTIONS);
  await label();
  work.write('q.yaml', questions);
  await label(flags);
  expect(service.calls).toHaveLength(2);
});

describe('versions', () => {
  test('an alias’s answers serve a run pinned to their version, and a mixed run says so', async () => {
    const { service, label } = await setUp(textRows(2));
    await label('-m typesafe:jev-latest --limit 1');
    expect((await label('-m typesafe:jev-1.13.0 --limit 1')).records[0].cached).toBe(true);
    service.version = 'jev-1.14.0';
    const { records, stderr } = await label('-m typesafe:jev-latest');
    expect(records.map(({ model }) => model)).toEqual(['jev-1.13.0', 'jev-1.14.0']);
    expect(stderr).toContain('mixed versions of typesafe:jev-latest: jev-1.13.0, jev-1.14.0');
  });

  test('old answers are used and reported; only --refresh buys them again', async () => {
    const { service, work, label } = await setUp(textRows(2));
    await label('--limit 1');
    await age(work, 40);
    expect((await label()).stderr).toContain('over a month old');
    expect((await label('--refresh 7d')).records.map(({ cached }) => cached)).toEqual([false, true]);
    expect((await label('--refresh')).records.map(({ cached }) => cached)).toEqual([false, false]);
    expect(service.calls).toHaveLength(5);
  });
});

describe('the store', () => {
  test('holds no row text and no key, and only its owner can read it', async () => {
    const { work, label } = await setUp(textRows(3, 'confidential'));
    await label();
    const [chat] = (await label('-m judge/chat')).records;
    expect(chat.answers.urgent.reason).toContain('confidential');
    expect((await label('-m judge/chat')).records[0]).toMatchObject({ cached: true, answers: chat.answers });
    expect(statSync(work.path('cache')).mode & 0o077).toBe(0);
    for (const path of readdirSync(work.path('cache')).map((name) => work.path(`cache/${name}`))) {
      expect(readFileSync(path, 'latin1')).not.toMatch(new RegExp(`confidential|${KEY}`));
      expect(statSync(path).mode & 0o077).toBe(0);
    }
  });

  test('of format 1 opens whole', async () => {
    const { work, label } = await setUp(textRows(2), THREE_QUESTIONS);
    mkdirSync(work.path('cache'));
    copyFileSync(join(import.meta.dirname, 'cache-format-1.db'), work.path('cache/answers.db'));
    Object.assign(work.env, { ORQ_BASE_URL: '', OPENAI_BASE_URL: '' });
    for (const model of ['typesafe/jev-latest', 'chat:small']) {
      const { code, records } = await label(`--max-cost 0 -m ${model}`);
      expect({ code, cached: records.map(({ cached }) => cached) }).toEqual({ code: 0, cached: [true, true] });
    }
  });

  test.each([
    ['pragma user_version = 2', 'from a newer classifyq'],
    ['pragma application_id = 5', "another program's database"],
  ])('is refused after %s', async (sql, message) => {
    const { work, label } = await setUp();
    await alterCache(work, sql);
    for (const { code, stderr } of [await label(), await work.run('cache clear')]) {
      expect(code).toBe(2);
      expect(stderr).toContain(message);
    }
  });

  test('is looked after by info, prune and clear, which touch no other file', async () => {
    const { work, label } = await setUp(textRows(3), THREE_QUESTIONS);
    const count = async (): Promise<number> => JSON.parse((await work.run('cache info --json')).stdout).answers;
    expect(await count()).toBe(0);
    expect(work.has('cache')).toBe(false);
    await label();
    await age(work, 100);
    await label('--refresh --limit 1');
    work.write('cache/mine.txt', 'keep');
    expect((await work.run('cache info')).stdout).toContain('typesafe/jev-latest: 12 answers');
    expect((await work.run('cache prune')).stdout).toBe('Removed 3 answers.\n');
    expect((await work.run('cache prune --older-than 90d')).stdout).toBe('Removed 6 answers.\n');
    expect((await work.run('cache clear')).stdout).toBe('Removed 3 answers.\n');
    expect([await count(), work.read('cache/mine.txt')]).toEqual([0, 'keep']);
  });
});

describe('to resume is to run the same command', () => {
  test.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ] as const)('after %s, which loses no answer and spares the previous output', async (signal, code) => {
    const { service, work } = await setUp(textRows(400));
    service.latencyMs = 40;
    work.write('out.jsonl', 'previous');
    const { child, finished } = work.start([...LABEL, '-c', '10']);
    await until(() => service.calls.length > 30);
    child.kill(signal);
    expect(await finished).toMatchObject({ code, stderr: expect.stringContaining('Run the same command again') });
    expect(work.read('out.jsonl')).toBe('previous');
    await work.run(LABEL);
    expect(parseLines(work.read('out.jsonl'))).toHaveLength(400);
    expect(service.calls).toHaveLength(400);
  });

  test('after a second Ctrl-C, which ends it without waiting', async () => {
    const { service, work } = await setUp(textRows(5), ONE_QUESTION);
    service.reply = () => 'hang';
    const { child, finished } = work.start(LABEL);
    await until(() => service.calls.length === 5);
    child.stderr.on('data', (text: string) => text.includes('Stopping') && child.kill('SIGINT'));
    child.kill('SIGINT');
    expect(await finished).toMatchObject({ code: 130, stderr: expect.not.stringContaining('Interrupted') });
  });

  test('after kill -9, which costs only the requests in flight', async () => {
    const { service, work, label } = await setUp(textRows(600));
    service.latencyMs = 10;
    for (const moment of [40, 170, 333]) {
      const { child, finished } = work.start([...LABEL, '-c', '5']);
      await until(() => service.calls.length >= moment);
      child.kill('SIGKILL');
      await finished;
    }
    expect(work.has('out.jsonl')).toBe(false);
    await work.run(LABEL);
    expect(service.boughtTwice).toBeLessThanOrEqual(3 * 2 * 5);
    expect(answersOf(parseLines(work.read('out.jsonl')))).toEqual(answersOf((await label('--no-cache')).records));
  });

  test('after failures, or with the retry-later file, which merges into the answers', async () => {
    const { service, work } = await setUp(textRows(4));
    service.reply = ({ text }) => (text.includes('row 2') ? refusal(400, 'Not today') : undefined);
    expect((await work.run(LABEL)).code).toBe(3);
    service.reply = () => undefined;
    expect((await work.run('label out.retry.jsonl -q q.yaml -o out.jsonl')).code).toBe(0);
    expect(parseLines(work.read('out.jsonl')).map(({ index, error_kind: kind }) => [index, kind])).toEqual(
      [0, 1, 2, 3].map((at) => [at, null]),
    );
    expect([service.calls.length, work.has('out.retry.jsonl')]).toEqual([5, false]);
  });
});
