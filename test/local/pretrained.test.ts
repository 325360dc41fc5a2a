// The only tests that need real models. They are fetched once, into the user's cache folder.
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { DEFAULT_ENCODER, DEFAULT_ENTAILER } from '../../src/local/defaults.js';
import { locate } from '../../src/local/locate.js';
import { Http } from '../../src/providers/http.js';
import { parseLines, sharedPath, Workdir } from '../helpers/cli.js';

const QUESTIONS = `questions:
  refund: {kind: noul, instructions: Does the customer ask for a refund?}
  topic: {kind: choice, instructions: What is it about?, criteria: {billing: payments and charges, delivery: shipping of a parcel, other: anything else}}
  mood: {kind: score, instructions: How does the customer feel?, criteria: [angry, neutral, happy]}
`;
const ROWS = [
  { text: 'You charged my card twice and I am furious. Give me my money back!' },
  { text: 'The parcel arrived a day early, I am delighted. Thank you!' },
];
let unreachable: string | undefined;

beforeAll(async () => {
  const http = new Http(process.env);
  try {
    for (const id of [DEFAULT_ENCODER, DEFAULT_ENTAILER]) await locate(id, { dispatcher: () => http.dispatcher() });
  } catch (error) {
    unreachable = `Skipping the tests of real local models. ${String(error)}`;
    console.warn(unreachable);
  }
  await http.close();
}, 600_000);

beforeEach(({ skip }) => skip(unreachable !== undefined, unreachable));

function setUp(rows: readonly unknown[], questions: string, env: Record<string, string> = {}): Workdir {
  const work = new Workdir({ HF_HUB_OFFLINE: '1', ...env });
  work.writeRows('rows.jsonl', rows);
  work.write('q.yaml', questions);
  return work;
}

async function answersTo(...args: Parameters<typeof setUp>): Promise<any[]> {
  const finished = await setUp(...args).run('label rows.jsonl -q q.yaml -m local');
  expect(finished).toMatchObject({ code: 0 });
  return parseLines(finished.stdout).map(({ answers }) => answers);
}

test.each(['native', 'wasm'])('all three kinds are answered offline by the %s runtime', async (runtime) => {
  const answers = await answersTo(ROWS, QUESTIONS, { CLASSIFYQ_LOCAL_RUNTIME: runtime });
  expect(answers.map(({ refund, topic, mood }) => [refund.label, topic.label, mood.label])).toEqual([
    [true, 'billing', 'angry'],
    [false, 'delivery', 'happy'],
  ]);
});

test("a row's answer does not depend on its batch", async () => {
  const rows = ['red', 'blue', 'green', 'old', 'new'].map((word) => ({ text: `Where is my ${word} coat?` }));
  const [alone] = await answersTo(rows.slice(2, 3), QUESTIONS);
  expect((await answersTo([...ROWS, ...rows], QUESTIONS))[4]).toEqual(alone);
});

test('what decides a long row is found at its end', async () => {
  const filler = 'We went for a walk by the river and looked at the boats. '.repeat(45);
  const rows = [filler, `${filler}${'I want a refund, please send my money back. '.repeat(2)}`];
  const answers = await answersTo(rows, QUESTIONS.split('  topic')[0] as string);
  expect(answers.map(({ refund }) => refund.label)).toEqual([false, true]);
});

test('many labels, placeholders and pairs work', async () => {
  const questions = `questions:
  subject: {kind: choice, instructions: "What is {{ question }} about?", criteria: [law, music, cooking, football, taxes, gardening, travel, health, cars, astronomy]}
  better: {kind: pairwise, instructions: Which is more polite?, a: old, b: new}
`;
  const row = {
    question: 'How far is Mars from the Sun?',
    old: 'Shut up, idiot.',
    new: 'Thank you kindly for asking!',
  };
  const [{ subject, better }] = await answersTo([row], questions);
  expect([subject.label, better.label]).toEqual(['astronomy', 'b']);
});

test('a question that fills the window is refused', async () => {
  const work = setUp(ROWS, `questions:\n  long: {kind: noul, instructions: "${'It is very long. '.repeat(120)}"}\n`);
  const { code, stderr } = await work.run('label rows.jsonl -q q.yaml -m local');
  expect([code, stderr]).toEqual([2, expect.stringContaining('leaves the local model no room for the row')]);
});

test('Ctrl-C ends a run in the middle of its work', async () => {
  const rows = Array.from({ length: 50_000 }, (_, at) => ({ text: `Where is order ${at}?` }));
  const { child, finished } = setUp(rows, QUESTIONS).start('label rows.jsonl -q q.yaml -m local'.split(' '));
  child.stdout.once('data', () => child.kill('SIGINT'));
  expect((await finished).code).toBe(130);
});

test('train learns spam from 400 real messages', async ({ skip }) => {
  const messages = sharedPath('data/labelled/sms-spam/all.csv') ?? skip();
  const questions =
    'questions:\n  spam: {kind: noul, instructions: Spam?, gold: label, gold_map: {spam: true, ham: false}}\n';
  const { stdout } = await setUp([], questions).run([
    'train',
    messages,
    ...'-q q.yaml -o m --limit 400 --json'.split(' '),
  ]);
  expect(JSON.parse(stdout).questions.spam.accuracy).toBeGreaterThan(0.96);
});
