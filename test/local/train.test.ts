import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { type Finished, parseLines, ROOT, Workdir } from '../helpers/cli.js';
import { startService } from '../helpers/setup.js';
import { tinyEncoder, writeFiles } from './tiny-encoder.js';

const QUESTIONS = `questions:
  topic: {kind: choice, instructions: What is it about?, criteria: [billing, delivery, login], gold: topic}
  urgent: {kind: noul, instructions: Is it urgent?, gold: urgent}
  tone: {kind: score, instructions: How polite is it?, criteria: [rude, warm], gold: tone}
`;
const WORDS = { billing: 'invoice', delivery: 'parcel', login: 'password' };
const ROWS = Array.from({ length: 120 }, (_, at) => {
  const [topic, word] = Object.entries(WORDS)[at % 3] as [string, string];
  const [isUrgent, isWarm] = [at % 2 === 0, at % 5 < 2];
  const text = `${isWarm ? 'kindly' : 'idiots'} see my ${word} ${at} ${isUrgent ? 'immediately' : 'someday'}`;
  return { text, topic, urgent: isUrgent ? 'Yes' : 'no', tone: isWarm ? 'warm' : 'rude' };
});
const NEW_ROWS = [{ text: 'kindly find the parcel immediately' }, { text: 'idiots, reset that password someday' }];
const TRAIN = 'train rows.jsonl -q q.yaml -o mine --encoder ./tiny';
const LABEL = 'label new.jsonl -q q.yaml -m local:./mine';

function setUp(rows: readonly unknown[] = ROWS, questions = QUESTIONS, env: Record<string, string> = {}): Workdir {
  const work = new Workdir(env);
  writeFiles(work.path('tiny'), tinyEncoder());
  work.write('q.yaml', questions);
  work.writeRows('rows.jsonl', rows);
  work.writeRows('new.jsonl', NEW_ROWS);
  return work;
}

async function trained(...args: Parameters<typeof setUp>): Promise<Workdir> {
  const work = setUp(...args);
  expect(await work.run(TRAIN)).toMatchObject({ code: 0 });
  return work;
}

function labelsIn({ stdout }: Finished): unknown[][] {
  return parseLines(stdout).map(({ answers }) => Object.values<any>(answers).map(({ label }) => label));
}

function answersIn({ stdout }: Finished): any[] {
  return parseLines(stdout).map(({ answers }) => answers);
}

describe('a trained model', () => {
  test('answers all three kinds on new rows, in both runtimes', async () => {
    const work = setUp();
    const training = await work.run(TRAIN);
    expect(training.stdout).toMatch(/^topic: 120 examples, read from text\n {2}held-out accuracy 100\.0%/);
    expect(training.stderr).toBe('Wrote mine. Use it with -m local:./mine\n');
    for (const runtime of ['', 'wasm']) {
      work.env.CLASSIFYQ_LOCAL_RUNTIME = runtime;
      expect(labelsIn(await work.run(`${LABEL} --no-cache`))).toEqual([
        ['delivery', true, 'warm'],
        ['login', false, 'rude'],
      ]);
    }
  });

  test('gives a row the same answer alone and among others', async () => {
    const work = await trained();
    const together = answersIn(await work.run('label rows.jsonl -q q.yaml -m local:./mine --no-cache'));
    const alone = await work.run('label -q q.yaml -m local:./mine --no-cache', `${JSON.stringify(ROWS[77])}\n`);
    expect(answersIn(alone)).toEqual([together[77]]);
  });

  test('reads only the fields that it learnt from, and a lone text under any name', async () => {
    const work = await trained();
    const text = 'my invoice';
    work.writeRows('new.jsonl', [
      { text },
      { note: 'parcel parcel', Text: text },
      { body: text },
      text,
      { a: 1, b: 2 },
    ]);
    const finished = await work.run(LABEL);
    const [plain, ...others] = answersIn(finished);
    expect(others.slice(0, 3)).toEqual([plain, plain, plain]);
    expect(parseLines(finished.stdout)[4].error_message).toContain('learnt topic from text, and the row has a, b');
  });

  test('refuses a row with another field in place of one that it learnt from', async () => {
    const work = await trained(ROWS.map((row, id) => ({ id, ...row })));
    work.writeRows('new.jsonl', [{ id: 1, body: 'my parcel' }, { text: 'my parcel' }]);
    const [renamed, sparse] = parseLines((await work.run(LABEL)).stdout);
    expect(renamed.error_message).toContain('learnt topic from id, text, and the row has id, body');
    expect(sparse.answers.topic.label).toBe('delivery');
  });

  test('finds a nested field that it learnt from in a whole row', async () => {
    const work = setUp(ROWS.map(({ text, ...gold }) => ({ from: 'web', mail: { text }, ...gold })));
    await work.run(`${TRAIN} --state-fields from,mail.text`);
    work.writeRows('new.jsonl', [{ from: 'web', mail: { text: 'my parcel', note: 'invoice' } }]);
    const chosen = answersIn(await work.run(`${LABEL} --state-fields from,mail.text`));
    expect(chosen[0].topic.label).toBe('delivery');
    expect(answersIn(await work.run(LABEL))).toEqual(chosen);
  });

  test('reads a long row to its end, and skips one past the limit', async () => {
    const work = await trained();
    const filler = 'see my '.repeat(300);
    work.writeRows('new.jsonl', [
      `${filler}${'parcel '.repeat(9)}`,
      `${filler}${'password '.repeat(9)}`,
      filler.repeat(50),
    ]);
    const topics = answersIn(await work.run(LABEL)).map(({ topic }) => topic.label ?? topic.skipped);
    expect(topics).toEqual(['delivery', 'login', 'too_long']);
  });

  test('is told apart in the cache from another training, and the same rows train the same model', async () => {
    const work = await trained();
    await work.run(LABEL);
    await work.run(TRAIN);
    expect(parseLines((await work.run(LABEL)).stdout)[0].cached).toBe(true);
    work.writeRows(
      'rows.jsonl',
      ROWS.map((row) => ({ ...row, urgent: row.urgent === 'no' })),
    );
    await work.run(TRAIN);
    expect(labelsIn(await work.run(LABEL))[0]).toEqual(['delivery', false, 'warm']);
  });

  test('refuses a question that has changed or is new, but not a new threshold', async () => {
    const work = await trained();
    work.write('q.yaml', `${QUESTIONS.replace('login]', 'login, other]')}  spam: {kind: noul, instructions: Spam?}\n`);
    const { code, stdout, stderr } = await work.run(LABEL);
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toContain('The question topic has changed since ./mine was trained.');
    expect(stderr).toContain('./mine was trained for topic, urgent, tone, not for spam.');
    work.write('q.yaml', QUESTIONS.replace('gold: urgent', 'threshold: 0.9'));
    expect((await work.run(LABEL)).code).toBe(0);
  });

  test('refuses a changed encoder, a damaged folder and another format', async () => {
    const work = await trained();
    const refusal = async (): Promise<string> => {
      const { code, stderr } = await work.run(LABEL);
      expect(code).toBe(2);
      return stderr;
    };
    writeFiles(work.path('tiny'), tinyEncoder(2));
    expect(await refusal()).toContain('has changed since ./mine was trained');
    work.write('mine/weights.bin', readFileSync(work.path('mine/weights.bin')).subarray(4));
    expect(await refusal()).toContain('./mine is damaged');
    work.write('mine/classifyq-model.json', '{"format": 99}');
    expect(await refusal()).toContain('./mine is in format 99');
  });

  test('cannot stand in for an encoder', async () => {
    const { code, stderr } = await (await trained()).run('train rows.jsonl -q q.yaml -o other --encoder ./mine');
    expect([code, stderr]).toEqual([2, expect.stringContaining('./mine is a model that classifyq train wrote')]);
  });

  test('holds none of the words of its rows', async () => {
    const work = await trained();
    const names = readdirSync(work.path('mine'));
    expect(names).toEqual(['classifyq-model.json', 'weights.bin']);
    for (const name of names) expect(work.read(`mine/${name}`)).not.toMatch(/invoice|kindly/);
  });

  test('sends only its unsure rows to --escalate', async () => {
    const service = await startService();
    const work = await trained(ROWS, QUESTIONS.split('  urgent')[0], service.env);
    work.write('q.yaml', `state_fields: [text]\n${work.read('q.yaml')}`);
    work.writeRows('new.jsonl', [ROWS[0], { text: 'good morning' }, ROWS[1]]);
    expect((await work.run(`${LABEL} --escalate typesafe/jev-latest --below 0.9`)).code).toBe(0);
    expect(service.bought.map(({ state }) => state)).toEqual([{ text: 'good morning' }]);
  });
});

describe('train', () => {
  test('does not test a repeated row on its own copy', async () => {
    const noise = Array.from({ length: 60 }, (_, at) => ({ text: `w${(at * 7919).toString(36)}`, urgent: at % 2 }));
    const work = setUp(Array(5).fill(noise).flat(), `questions:\n${QUESTIONS.split('\n')[2]}`);
    const { urgent } = JSON.parse((await work.run(`${TRAIN} --json`)).stdout).questions;
    expect(urgent.examples).toBe(300);
    expect(urgent.accuracy).toBeLessThan(0.8);
    expect(urgent.cut_off.threshold).toBeNull();
  });

  test('says what it leaves out, and which labels are thin', async () => {
    const rows = [...ROWS.slice(0, 28), { text: 'no gold' }, { ...ROWS[0], text: ' ' }];
    const { code, stderr } = await setUp(rows, `${QUESTIONS}  spam: {kind: noul, instructions: Spam?}\n`).run(TRAIN);
    expect(code).toBe(0);
    expect(stderr).toContain('spam has no gold field, so the model will not answer it.');
    expect(stderr).toContain('topic: left out 1 row with nothing in topic.');
    expect(stderr).toContain('topic: left out 1 row with no text');
    expect(stderr).toContain('topic has few examples of "delivery" (9), "login" (9).');
  });

  const answered = ROWS.map((row) => ({ ...row, x_label: row.topic, x_probability: 1, row_index: 0 }));
  const clashing = answered.map((row) => ({ ...row, x_label_classifyq: 'login' }));
  const goldInLabel = QUESTIONS.replace('gold: topic', 'gold: x_label');

  test("takes a person's KEY_label column as gold, where the answers have a suffix", async () => {
    expect((await setUp(clashing, goldInLabel).run(`${TRAIN} --state-fields text`)).code).toBe(0);
  });

  const twin = '  again: {kind: noul, instructions: Is it urgent?, gold: urgent}\n';
  test.each<[string, readonly unknown[], string, string]>([
    ['too few examples of "login" (1)', ROWS.slice(0, 5), QUESTIONS, ''],
    [
      'Row 2 has "biling" in topic, which is no label of topic. Did you mean "billing"?',
      [ROWS[0], { ...ROWS[0], topic: 'biling' }],
      QUESTIONS,
      '',
    ],
    [
      'The input has no field "topik". Did you mean "topic"?',
      ROWS,
      QUESTIONS.replace('gold: topic', 'gold: topik'),
      '',
    ],
    ['The input has no field "txt".', ROWS, QUESTIONS, '--state-fields text,txt'],
    ['No question in q.yaml has a gold field.', ROWS, QUESTIONS.replace(/, gold: \w+/g, ''), ''],
    ["The gold of topic is x_label, a model's answer", answered, goldInLabel, ''],
    ['The gold of topic is x_label,', [{ text: 'hello', x_label: 'login' }, ...answered], goldInLabel, ''],
    ['The gold of topic is x_label_classifyq', clashing, goldInLabel.replace('x_label', 'x_label_classifyq'), ''],
    ['topic would learn from x_label,', answered, QUESTIONS, '--state-fields text,x_label'],
    ["topic would learn from x_label, a model's answer.", answered, QUESTIONS, ''],
    ['urgent and again ask the same of the same fields.', ROWS, QUESTIONS + twin, ''],
    ['tone cannot be trained', ROWS, QUESTIONS.replace('gold: tone', 'gold: tone, not_applicable: No tone'), ''],
    ['--target-accuracy must be above 0 and under 1', ROWS, QUESTIONS, '--target-accuracy 95'],
    ['tiny holds other files.', ROWS, QUESTIONS, '-o tiny'],
    ['Cannot write the model to q.yaml', ROWS, QUESTIONS, '-o q.yaml'],
    ["The model's folder has an empty name.", ROWS, QUESTIONS, '--output='],
    ['There is no folder ./absent.', ROWS, QUESTIONS, '--encoder ./absent'],
  ])('refuses: %s', async (message, rows, questions, flags) => {
    const work = setUp(rows, questions);
    const { code, stderr } = await work.run(`${TRAIN} ${flags}`.trim());
    expect(stderr).toContain(message);
    expect([code, work.has('mine')]).toEqual([2, false]);
  });

  test('ends on Ctrl-C without a model', async () => {
    const many = Array.from({ length: 20_000 }, (_, at) => ({ ...ROWS[at % 120], text: `row ${at}` }));
    const work = setUp([{ text: 'no gold' }, ...many]);
    const { child, finished } = work.start(TRAIN.split(' '));
    child.stderr.once('data', () => child.kill('SIGINT'));
    expect([(await finished).code, work.has('mine')]).toEqual([130, false]);
  });

  test('is in the library, for rows in an array', async () => {
    const work = setUp();
    const { label, parseQuestions, train } = await import(pathToFileURL(join(ROOT, 'dist/index.mjs')).href);
    const questions = parseQuestions(QUESTIONS);
    const output = work.path('mine');
    const training = await train(ROWS, questions, { output, encoder: work.path('tiny'), targetAccuracy: 0.9 });
    expect(training.questions.topic.cut_off).toMatchObject({ status: 'reached', target: 0.9 });
    const topics = [];
    for await (const { answers } of label(NEW_ROWS, questions, { model: `local:${output}`, cache: false })) {
      topics.push(answers.topic.label);
    }
    expect(topics).toEqual(['delivery', 'login']);
  });
});
