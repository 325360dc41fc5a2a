import { expect, test } from 'vitest';
import { parseQuestions } from '../../src/index.js';
import { Workdir } from '../helpers/cli.js';

const question = (keys: string): string => `questions:\n  q: {instructions: Is it?, ${keys}}`;
const many = (count: number): string => `[${Array.from({ length: count }, (_, at) => `label ${at}`).join()}]`;

test('every mistake is reported at once, with its file and line', async () => {
  const work = new Workdir();
  work.write(
    'q.yaml',
    `modle: local
questions:
  a:
    kind: noul
    instructions: Is it?
    treshold: 0.5
  b:
    kind: score
    instructions: How?
    criteria: [only]
  c:
    kind: choice
    instructions: Which?
    criteria: [x, y]
    threshold: 0.5
    instructions: Which one?
`,
  );
  const { code, stderr } = await work.run('check -q q.yaml');
  expect(code).toBe(2);
  expect(stderr.trimEnd().split('\n')).toEqual([
    'error: q.yaml:1: modle is not a known key. Did you mean "model"?',
    'q.yaml:6: questions.a.treshold is not a known key. Did you mean "threshold"?',
    'q.yaml:10: questions.b.criteria takes 2 to 10 levels, not 1.',
    'q.yaml:15: questions.c.threshold does nothing here: it belongs on a noul or score question. Remove it.',
    'q.yaml:16: a key is given twice, in "instructions: Which one?". Keep one.',
  ]);
});

test.each([
  ['', 'starts with "questions:"'],
  ['questions: {}', 'needs at least one question'],
  [question('kind: boolean'), 'Use noul (yes/no)'],
  [question('kind: noul, criteria: [a, b]'), 'must be {true: …, false: …}'],
  [question('kind: noul, threshold: 50'), 'must be from 0 to 1'],
  [question(`kind: choice, criteria: ${many(256)}`), 'takes 2 to 255 labels, not 256'],
  [question('kind: choice, criteria: [a, a]'), 'repeats "a"'],
  [question('kind: choice, criteria: [good, bad], passing_labels: [god]'), 'Did you mean "good"?'],
  [question(`kind: score, criteria: ${many(10)}, not_applicable: Never`), 'takes 2 to 9 levels besides not_applicable'],
  [
    question('kind: score, criteria: [{description: a, score: 1}, {description: b, score: 0}]'),
    'lower score than the level before',
  ],
  [question('kind: noul, aggregator: mode'), 'does nothing without judges'],
  [question('kind: noul, judges: [a, b], aggregator: mean'), 'must be mode or majority'],
  [
    question('kind: noul, judges: [a, a, "orq:a"], min_successful_judges: 2'),
    'more than the number of distinct judges',
  ],
  [question('kind: noul, judges: ["chat:https://example.com"]'), 'never holds a URL'],
  [question('kind: noul, extra_body: {messages: []}'), 'cannot set'],
  [question('kind: noul, gold: truth, state_fields: [truth]'), 'is a gold field'],
  [question('kind: pairwise, a: x'), 'questions.q.b is missing'],
  ['questions:\n  q:\n    kind: noul\n    instructions: {{ text }} is fine', 'needs quotes'],
  [`\`\`\`yaml\n${question('kind: noul')}\n\`\`\`\n`, 'questions:1: a Markdown fence'],
  [
    'questions:\n  q:\n    kind: noul\n    instructions: Is order #12 late?',
    'questions:4: # starts a comment after "Is order"',
  ],
  [question('kind: choice, criteria: {a: a charge, a payment or a bill, b: else}'), 'ends the text after "a charge"'],
  [question('kind: choice, criteria: {a: charges, payments, b: else}'), 'ends the text after "charges"'],
  [question('kind: noul, judges: [a, b], aggregator: majority, tie_break: true'), 'tie_break does nothing'],
  [`tie_break: true\n${question('kind: score, criteria: [a, b], judges: [a, b]')}`, 'tie_break does nothing'],
  [`model: c\n${question('kind: noul, judges: [a, b]')}`, 'model does nothing'],
])('%j is refused', (text, message) => {
  expect(() => parseQuestions(text)).toThrow(message);
});

test('labels stay the text that was written, in order, and `type` means `kind`', () => {
  const [parsed] = parseQuestions(
    '%YAML 1.1\n---\nquestions:\n  q: {type: choice, instructions: Which?, criteria: {no: a, 10: b, 2: c, 1.0: d, 007: }}',
  ).questions;
  expect(parsed?.options.map(({ name }) => name)).toEqual(['no', '10', '2', '1.0', '007']);
});

test('comments, quoted commas and a last bare label are not taken for a cut text', () => {
  const [parsed] = parseQuestions(`questions:
  q:
    kind: choice #one
    instructions: Which? #two
    criteria: {a: "x, y", very b: z, "c, d": w, other} # three
`).questions;
  expect(parsed?.options.map(({ name }) => name)).toEqual(['a', 'very b', 'c, d', 'other']);
});

test('no-break spaces in the layout read as spaces', () => {
  const text = 'questions:\n  q:\n    kind: choice\n    instructions: Which?\n    criteria: {a: x, b: y}';
  const read = (yaml: string): string => JSON.stringify(parseQuestions(yaml));
  expect(read(text.replaceAll(' ', '\u00a0'))).toBe(read(text));
});
