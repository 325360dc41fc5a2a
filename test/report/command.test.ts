import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { parseQuestions } from '../../src/questions/load.js';
import { report } from '../../src/report/report.js';
import { recordColumns } from '../../src/rows/record-columns.js';
import { writeTable } from '../../src/rows/table.js';
import { Workdir } from '../helpers/cli.js';
import { type Case, choice, choiceFile, noul, recordsOf, SPAM, score, skipped, TONE, TONES } from './records.js';

const CASES: Case[] = [
  ['Yes', noul(0.95), 'win a prize'],
  ['no', noul(0.2), 'see you at six'],
  ['no', noul(0.7), 'free tonight?'],
  ['', noul(0.55), '=call me'],
];

function workWith(cases: Case[] = CASES, file = SPAM): Workdir {
  const work = new Workdir();
  work.write('q.yaml', file);
  work.writeRows('a.jsonl', recordsOf(parseQuestions(file).questions[0]!.key, cases));
  return work;
}
const json = async (work: Workdir, args: string, input?: string) =>
  JSON.parse((await work.run(`report ${args} -q q.yaml --json`, input)).stdout);

test('the figures of an unfinished run say so', async () => {
  const work = workWith();
  work.write('a.partial.jsonl', work.read('a.jsonl'));
  expect((await json(work, 'a.partial.jsonl')).warnings).toContainEqual(expect.stringContaining('unfinished run'));
});

test('--json gives the figures of the run and of each question', async () => {
  const work = workWith([...CASES, ['no', undefined], ['no', skipped('empty')]]);
  expect(await json(work, 'a.jsonl')).toMatchObject({
    rows: 6,
    failed: 1,
    errors: { timeout: 1 },
    cost: 0.006,
    models: { 'jev-1': 5 },
    questions: {
      spam: {
        n: 4,
        skipped: 1,
        not_applicable: 0,
        counts: { true: 3, false: 1 },
        mean: 0.6,
        pass_rate: 0.75,
        n_gold: 3,
        confusion: { true: { true: 1, false: 0 }, false: { true: 1, false: 1 } },
      },
    },
  });
});

test('a pipe, gzip and a file as Windows saves it give the same report', async () => {
  const work = workWith();
  const text = work.read('a.jsonl');
  work.write('b.jsonl.gz', gzipSync(text));
  work.write('c.jsonl', Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n\r\n')}`, 'utf16le'));
  const [plain, ...others] = await Promise.all([
    json(work, 'a.jsonl'),
    json(work, '-', text),
    json(work, 'b.jsonl.gz'),
    json(work, 'c.jsonl'),
  ]);
  expect(others).toEqual([plain, plain, plain]);
});

test('the terminal view shows figures, tables and gates, and a failed gate is exit 1', async () => {
  const { code, stdout, stderr } = await workWith().run(
    'report a.jsonl -q q.yaml --gate spam.accuracy>=0.9 --target-accuracy 0.98',
  );
  expect(code).toBe(1);
  expect(stdout).toContain('spam  yes/no · 4 verdicts · 3 with gold');
  expect(stdout).toMatch(/accuracy +66\.7% +9\.4% to 99\.2%/);
  expect(stdout).toMatch(/0\.80 +2 +66\.7% +100\.0% +0\n/);
  expect(stdout).toContain('too little data to show 98% accuracy');
  expect(stderr).toBe('gate FAILED: spam.accuracy>=0.9: it is 0.6667\n');
});

test('a gate that holds is exit 0, and one that fails is exit 1 even into a closed pipe', async () => {
  const work = workWith();
  expect((await work.run('report a.jsonl -q q.yaml --gate spam.accuracy>=0.6')).code).toBe(0);
  const { child, finished } = work.start('report a.jsonl -q q.yaml --gate spam.accuracy>=0.9'.split(' '));
  child.stdout.destroy();
  expect((await finished).code).toBe(1);
});

test("rows' text stays text in a terminal, in JSON and in Markdown", async () => {
  const text = '\u001b[2J\u009b<img src=x> | ![a](b) a_b';
  const work = workWith([['yes', noul(0.9), text]]);
  work.writeRows('old.jsonl', recordsOf('spam', [['yes', noul(0.1), text]]));
  const view = async (format: string) =>
    (await work.run(`report a.jsonl -q q.yaml --baseline old.jsonl --gate failed<=0 --format ${format}`)).stdout;
  const [terminal, asJson, markdown] = await Promise.all([view('text'), view('json'), view('markdown')]);
  expect((terminal + asJson + markdown).replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  expect(terminal).toContain('\\u001b[2J');
  expect(JSON.parse(asJson).questions.spam.baseline.flipped_rows[0].text).toBe(text);
  expect(markdown).toContain(String.raw`\<img src=x> \| !\[a\](b) a_b |`);
  expect(markdown).toContain('- ✅ Passed: failed\\<=0: it is 0');
  expect(markdown).toContain('| accuracy | 100.0% |');
});

test.each([
  ['a.jsonl --gate spam.acuracy>=0.9', 'Did you mean "accuracy"?'],
  ['absent.jsonl', 'Cannot read absent.jsonl'],
  ['cut.jsonl', 'cut.jsonl, line 4: not valid JSON'],
  ['q.yaml', 'Cannot tell the format of q.yaml. Give a file as classifyq wrote it.'],
  ['rows.jsonl', 'Give what label wrote'],
  ['rows.csv', 'no column "spam_label"'],
  ['other.jsonl', 'No row answers a question of q.yaml'],
  ['relabelled.jsonl', 'not one of its labels'],
  ['a.jsonl --html a.jsonl', 'also an input'],
  ['a.jsonl --html q.yaml', 'also an input'],
  ['a.jsonl --html absent/r.html', 'Cannot write absent/r.html'],
  ['a.jsonl --review r.txt', "not a table's name"],
  ['a.jsonl --review rows.csv', 'exists and may hold gold'],
  ['a.jsonl --review-rows 5', 'needs --review'],
  ['a.jsonl --gold rows.csv', 'needs row_index'],
  ['a.jsonl --encoding latin1', 'only for files named .csv'],
  ['a.jsonl --target-accuracy 98', 'such as 0.95, not 98'],
  ['a.jsonl --bins 2.5', 'whole number'],
  ['a.jsonl --json --format markdown', 'cannot be used with'],
])('report %s is exit 2: %s', async (args, message) => {
  const work = workWith();
  work.write('cut.jsonl', work.read('a.jsonl').slice(0, -20));
  work.writeRows('rows.jsonl', [{ text: 'hello' }]);
  work.write('rows.csv', 'text,truth\nhello,no\n');
  work.writeRows('other.jsonl', recordsOf('rude', CASES));
  work.writeRows('relabelled.jsonl', recordsOf('spam', [['yes', choice('phishing', 1)]]));
  expect(await work.run(`report ${args} -q q.yaml`)).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

describe.each(['csv', 'tsv', 'xlsx', 'parquet'])('answers in %s', (format) => {
  test.each<[string, string, Case[]]>([
    ['yes/no', SPAM, [...CASES, ['no', undefined], ['no', skipped('empty')]]],
    [
      'choice',
      choiceFile(['=a', '007']),
      [
        ['=a', choice('=a', 0.8)],
        ['=a', choice('007', 0.6)],
      ],
    ],
    [
      'score',
      TONE,
      [
        [2, score(TONES, [0, 0.25, 0.75])],
        ['rude', score(TONES, [0.25, 0.5, 0.25])],
      ],
    ],
  ])('give the figures of the JSONL for a %s, and say which they cannot', async (_, file, cases) => {
    const questions = parseQuestions(file);
    const { key, kind } = questions.questions[0]!;
    const [records, ours] = [recordsOf(key, cases), recordColumns(questions)];
    const path = new Workdir().path(`a.${format}`);
    const lines = records.map((record) => [
      ...Object.values<any>(record.row as object),
      ...ours.map((column) => column.cellOf(record)),
    ]);
    await writeTable(path, ['text', 'truth', ...ours.map(({ name }) => name)], lines);

    const whole = await report(records, { questions, baseline: records });
    const table = await report(path, { questions, baseline: records, gates: [`${key}.long_input<=0`] });
    const lacking = { long_input: null, without_long: null, ...(kind !== 'noul' && { brier: null }) };
    expect(table.questions[key]).toEqual({ ...whole.questions[key], ...lacking });
    expect(table).toMatchObject({
      failed: whole.failed,
      cost: null,
      baseline: whole.baseline,
      gates: [{ passed: false }],
    });
    expect(table.warnings).toEqual([expect.stringContaining('These need the JSONL: cost')]);
    await expect(report(path, { questions, excludeLong: true })).rejects.toThrow('needs the JSONL');
  });
});

describe('--review', () => {
  test('lists the least sure rows first, with long numbers intact', async () => {
    const work = workWith([...CASES, ['', skipped('inconclusive'), 'split'], ['', undefined, 'failed']]);
    work.write('a.jsonl', work.read('a.jsonl').replaceAll('"row":{', '"row":{"id":12345678901234567890,'));
    await work.run('report a.jsonl -q q.yaml --review r.csv --review-rows 3');
    expect(work.read('r.csv').split('\n')).toEqual([
      'id,text,truth,spam_label,spam_probability,spam_skipped,row_index,model,error_kind,error_message',
      '12345678901234567890,split,,,,inconclusive,4,jev-1,,',
      "12345678901234567890,'=call me,,true,0.55,,3,jev-1,,",
      '12345678901234567890,free tonight?,no,true,0.7,,2,jev-1,,',
      '',
    ]);
  });

  test('is read back as gold, and is never written over once it is filled in', async () => {
    const work = workWith();
    const review = () => work.run('report a.jsonl -q q.yaml --review r.csv');
    await review();
    expect((await review()).code).toBe(0);
    const filled = work.read('r.csv').replace('call me,,', 'call me,Yes,').replace('tonight?,no', 'tonight?,TRUE');
    work.write('r.csv', filled);
    expect((await json(work, 'a.jsonl --gold r.csv')).questions.spam).toMatchObject({ n_gold: 4, accuracy: 1 });
    expect(await review()).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('has gold that a new review would lose'),
    });
    expect(work.read('r.csv')).toBe(filled);
  });

  test('gives gold to a question that had none, as Excel saves it', async () => {
    const work = workWith([...CASES, ['', noul(0.5), 'café at noon']], SPAM.replace(', gold: truth', ''));
    await work.run('report a.jsonl -q q.yaml --review r.csv');
    const filled = work.read('r.csv').replace('noon,,,', 'noon,,no,').replaceAll(',', ';').replaceAll('\n', '\r\n');
    work.write('r.csv', Buffer.from(filled, 'latin1'));
    const { questions, warnings } = await json(work, 'a.jsonl --gold r.csv --encoding windows-1252');
    expect(questions.spam).toMatchObject({ n_gold: 1, accuracy: 0 });
    expect(warnings).toEqual([expect.stringContaining('Only reviewed rows have gold')]);
  });

  test('does not give one row the gold of another', async () => {
    const work = workWith();
    work.write('r.csv', 'text,truth,row_index\nanother message,yes,3\nnowhere,yes,9\n');
    const { questions, warnings } = await json(work, 'a.jsonl --gold r.csv');
    expect(questions.spam.n_gold).toBe(3);
    expect(warnings).toEqual([expect.stringContaining('other text'), expect.stringContaining('no such row_index')]);
  });
});
