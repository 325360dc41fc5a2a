import { expect, test } from 'vitest';
import { parseLines } from '../helpers/cli.js';
import { refusal } from '../helpers/fake-service.js';
import { type Setup, setUp, THREE_QUESTIONS, textRows } from '../helpers/setup.js';
import { rowsOf } from './helpers.js';

const FORMATS = ['jsonl', 'csv', 'tsv', 'xlsx', 'parquet'];

/** A run in which rows 1 and 3 failed, and a service that is well again. */
async function withFailures(output: string): Promise<Setup> {
  const setup = await setUp();
  const lines = [0, 1, 2, 3].map(
    (n) =>
      `{"text":"=row ${n}\\r\\n","id":123456789012345678${n},"price":1.10,"float":3.0,"more":{"n":${n}},"model":null}\n`,
  );
  setup.work.write('rows.jsonl', lines.join(''));
  setup.service.reply = ({ text }) => (/row [13]/.test(text) ? refusal(422, 'No') : undefined);
  expect((await setup.label(`-o ${output} --no-cache`)).code).toBe(3);
  setup.service.reply = () => undefined;
  setup.service.calls.length = 0;
  return setup;
}

const indexesIn = (text: string) => parseLines(text).map(({ index }) => index);

test.each(FORMATS)('retried records merge into their %s, as if they had never failed', async (format) => {
  const { work, service, label } = await withFailures(`out.${format}`);
  expect(indexesIn(work.read('out.retry.jsonl'))).toEqual([1, 3]);
  const { code } = await work.run(`label out.retry.jsonl -q q.yaml -o out.${format} --no-cache`);
  expect([code, service.calls.length, work.has('out.retry.jsonl')]).toEqual([0, 2, false]);
  await label(`-o clean.${format} --no-cache`);
  const linesOf = async (name: string) =>
    (await rowsOf(work.path(`${name}.${format}`), { keepRecords: true })).map(({ json }) => json);
  expect(await linesOf('out')).toEqual(await linesOf('clean'));
});

test('records that fail again, or are not tried, stay in the file', async () => {
  const { work, service } = await withFailures('out.jsonl');
  const [first] = work.read('out.retry.jsonl').split('\n');
  await work.run('label -q q.yaml -o out.jsonl', first);
  expect(indexesIn(work.read('out.retry.jsonl'))).toEqual([3]);
  service.reply = () => refusal(422, 'Still no');
  expect((await work.run('label out.retry.jsonl -q q.yaml -o out.jsonl')).code).toBe(3);
  expect(parseLines(work.read('out.retry.jsonl'))).toMatchObject([
    { index: 3, error_message: expect.stringContaining('Still no') },
  ]);
  expect(parseLines(work.read('out.jsonl')).map(({ error_kind }) => error_kind)).toEqual([
    null,
    null,
    null,
    'api_status',
  ]);
});

test.each(['jsonl', 'csv'])('an unreadable row is never sent, and stays failed in the %s', async (format) => {
  const { work, service, label } = await setUp();
  work.write('rows.jsonl', '{"text":"a"}\n{oops\n');
  await label(`-o out.${format}`);
  const before = work.read(`out.${format}`);
  const { code } = await work.run(`label out.retry.jsonl -q q.yaml -o out.${format}`);
  expect([code, service.calls.length, work.read(`out.${format}`)]).toEqual([3, 1, before]);
});

test.each(FORMATS)('records do not merge into a %s of other rows or other questions', async (format) => {
  const { work, service } = await withFailures(`out.${format}`);
  work.writeRows('other.jsonl', textRows(5));
  work.write('three.yaml', THREE_QUESTIONS);
  await work.run(`label other.jsonl -q q.yaml -o other-answers.${format}`);
  service.calls.length = 0;
  for (const [questions, output, cause] of [
    ['q.yaml', `other-answers.${format}`, 'its record with index 1 is for another row'],
    ['three.yaml', `out.${format}`, 'it answers other questions than three.yaml'],
    ['q.yaml', 'other.jsonl', 'it holds something other than answers'],
  ] as const) {
    const before = work.read(output);
    const { code, stderr } = await work.run(`label out.retry.jsonl -q ${questions} -o ${output}`);
    expect(stderr).toContain(cause);
    expect([code, service.calls.length, work.read(output)]).toEqual([2, 0, before]);
  }
});

test.each(['jsonl', 'csv'])(
  'a whole answers file can be asked other questions, again and again, into a %s',
  async (format) => {
    const { work, label } = await setUp();
    await label('-o first.jsonl');
    work.write('three.yaml', THREE_QUESTIONS);
    for (const questions of ['q.yaml', 'three.yaml']) {
      expect((await work.run(`label first.jsonl -q ${questions} -o second.${format}`)).code).toBe(0);
    }
    expect(work.read(`second.${format}`)).toContain('tone');
  },
);

test('with no -o the file is named after the input, and a trial on a few rows leaves it', async () => {
  const { work, service, label } = await setUp();
  service.reply = ({ text }) => (text.includes('row 2') ? refusal(422, 'No') : undefined);
  await label();
  await label('--limit 1');
  expect(indexesIn(work.read('rows.retry.jsonl'))).toEqual([2]);
  await work.run('label -q q.yaml', work.read('rows.jsonl'));
  expect(work.has('classifyq.retry.jsonl')).toBe(true);
  service.reply = () => undefined;
  await label();
  expect(work.has('rows.retry.jsonl')).toBe(false);
});
