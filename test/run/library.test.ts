import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  type LabelOptions,
  type LabelRecord,
  label,
  parseQuestions,
  type Rows,
  StoppedError,
  UsageError,
} from '../../src/index.js';
import { truncate } from '../../src/run/truncate.js';
import { Workdir } from '../helpers/cli.js';
import { noul, type Reply, refusal } from '../helpers/fake-service.js';
import { ONE_QUESTION, startService, textRows } from '../helpers/setup.js';

const questions = parseQuestions(ONE_QUESTION);

async function collect(rows: Rows, options: LabelOptions): Promise<LabelRecord[]> {
  const records: LabelRecord[] = [];
  for await (const record of label(rows, questions, options)) records.push(record);
  return records;
}

test('one record for each row, in order, with its own answer, under any faults', async () => {
  const service = await startService();
  const faults: Record<string, Reply> = {
    broken: refusal(500, 'Oops'),
    busy: refusal(503, 'Busy'),
    dropped: 'drop',
    blocked: { status: 403, body: '<html>' },
    garbled: { status: 200, body: '{' },
  };
  const row = fc.record({
    n: fc.nat(100),
    wait: fc.nat(8),
    fault: fc.constantFrom('', '', '', ...Object.keys(faults)),
    isLasting: fc.boolean(),
  });
  const rowsIn = ({ state }: any): any[] =>
    typeof state === 'string' ? [] : state.item_1 ? Object.values(state) : [state];
  service.latencyMs = ({ body }) => rowsIn(body)[0]?.wait ?? 0;
  service.reply = ({ body, attempt }) =>
    faults[rowsIn(body).find(({ fault, isLasting }) => fault && (isLasting || attempt === 1))?.fault];
  service.answer = ({ state }) => noul((state.n ?? 0) / 100);

  const options = fc.record({ pack: fc.constantFrom(false, 4), concurrency: fc.constantFrom(1, 8, 'auto' as const) });
  const property = fc.asyncProperty(fc.array(row, { maxLength: 30, size: 'max' }), options, async (rows, chosen) => {
    const records = await collect(rows, {
      ...chosen,
      env: service.env,
      model: 'typesafe:jev-latest',
      cache: false,
      attempts: 2,
      backoff: 0,
    });
    expect(records.map(({ index, row: given }) => [index, given])).toEqual([...rows.entries()]);
    rows.forEach(({ n, fault, isLasting }, at) => {
      const { error_kind: kind, answers } = records[at] as LabelRecord;
      if (!fault || isLasting) expect(kind !== null).toBe(fault !== '');
      expect(answers.urgent?.noul).toBe(kind ? undefined : n / 100);
    });
  });
  await fc.assert(property, { seed: 7, numRuns: 40 });
});

test('rows come from any iterable, and one that is not JSON fails alone', async () => {
  const { env } = await startService();
  async function* rows(): AsyncGenerator {
    yield* ['text', ['a', 'list'], { big: 1n }, undefined];
  }
  const records = await collect(rows(), { env, cache: false });
  expect(records.map(({ error_kind: kind }) => kind)).toEqual([null, null, 'input', 'input']);
  expect(() => label('rows.csv', questions)).toThrow(UsageError);
});

test('leaving the loop stops an endless input, and keeps what was in flight', async () => {
  const service = await startService();
  const options = { env: service.env, cacheDir: new Workdir().dir };
  service.latencyMs = 10;
  function* endless(): Generator {
    for (let at = 0; ; at++) yield { text: `row ${at}` };
  }
  for await (const { index } of label(endless(), questions, options)) if (index === 5) break;
  const sent = service.calls.length;
  expect(sent).toBeLessThan(300);
  await collect(textRows(sent), options);
  expect(service.calls).toHaveLength(sent);
});

test('an abort throws its reason, even while the input is silent', async () => {
  const { env } = await startService();
  const silent = { [Symbol.asyncIterator]: () => ({ next: () => new Promise<never>(() => {}) }) };
  const controller = new AbortController();
  const records = collect(silent, { env, cache: false, signal: controller.signal });
  setTimeout(() => controller.abort(new Error('Enough')), 20);
  await expect(records).rejects.toThrow('Enough');
});

test('a fault of the run is a StoppedError, and a fault of the input comes after the rows before it', async () => {
  const { env } = await startService();
  await expect(collect(textRows(1), { env: { ...env, ORQ_API_KEY: 'wrong' }, cache: false })).rejects.toThrow(
    StoppedError,
  );
  async function* failing(): AsyncGenerator {
    yield* textRows(3);
    throw new Error('The database went away');
  }
  const run = label(failing(), questions, { env, cache: false });
  await expect(async () => {
    for await (const record of run) expect(record.error_kind).toBeNull();
  }).rejects.toThrow('The database went away');
  expect(run.summary).toMatchObject({ rows: 3, answered: 3 });
});

test('a truncated state is well-formed JSON of about the length asked for', () => {
  const text = fc.string({ unit: 'grapheme', minLength: 200, maxLength: 600 });
  const state = fc.oneof(
    text,
    fc.array(fc.record({ role: fc.constant('user'), text }), { minLength: 1, maxLength: 30 }),
    fc.record({ a: text, b: fc.array(text), n: fc.nat() }),
  );
  const property = fc.property(state, fc.integer({ min: 300, max: 3000 }), (value, length) => {
    const shorter = truncate(JSON.stringify(value), length);
    expect(typeof JSON.parse(shorter)).toBe(typeof value);
    expect(shorter).not.toMatch(/\\ud[89a-f]/);
    expect(shorter.length).toBeLessThan(length * 1.3);
  });
  fc.assert(property, { seed: 3, numRuns: 100 });
});
