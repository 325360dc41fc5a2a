import { describe, expect, test } from 'vitest';
import { parseLines } from '../helpers/cli.js';
import { ONE_QUESTION, setUp } from '../helpers/setup.js';

const ROW = { id: 1, subject: 'Late', body: 'Where is it?', meta: { tier: 2, truth: 'yes' } };
const question = (keys: string, instructions = 'Is it urgent?'): string =>
  `questions:\n  q: {kind: noul, instructions: "${instructions}", ${keys}}\n`;

describe('a question sees', () => {
  test.each([
    ['the whole row', question(''), '', ROW],
    ['no gold', question('gold: meta.truth'), '', { ...ROW, meta: { tier: 2 } }],
    ['the file’s fields', `state_fields: [body]\n${question('')}`, '', { body: ROW.body }],
    [
      'the flag’s fields before the file’s',
      `state_fields: [body]\n${question('')}`,
      '--state-fields subject,meta.tier',
      { subject: 'Late', 'meta.tier': 2 },
    ],
    [
      'its placeholders before the flag',
      question('', 'Is {{ body }} urgent?'),
      '--state-fields subject,body',
      { body: ROW.body },
    ],
    [
      'a placeholder in its criteria',
      question('criteria: {true: "It fits {{subject}}", false: no}'),
      '',
      { subject: 'Late' },
    ],
    [
      'its own fields first',
      question('state_fields: [id, body]', 'Is {{ body }} urgent?'),
      '',
      { id: 1, body: ROW.body },
    ],
    ['a field in another case', question('state_fields: [BODY]'), '', { BODY: ROW.body }],
  ])('%s', async (_, questions, flags, state) => {
    const { service, label } = await setUp([ROW], questions);
    expect((await label(flags)).records[0].row).toEqual(ROW);
    expect(service.calls.map(({ body }) => body.state)).toEqual([state]);
  });
});

test('a placeholder goes as the field’s name, and questions that see the same state share a request', async () => {
  const { service, label } = await setUp(
    [{ a: 'one', b: 'two' }],
    `questions:
  first: {kind: noul, instructions: "Does {{ a }} fit {{ b }}?"}
  second: {kind: noul, instructions: "Does {{ b }} fit {{ a }}?"}
  whole: {kind: noul, instructions: Is it fine?}
  apart: {kind: noul, instructions: "Is {{ b }} short?"}`,
  );
  await label();
  expect(service.calls.map(({ body }) => Object.keys(body.questions).join()).sort()).toEqual([
    'apart',
    'first,second,whole',
  ]);
  expect(service.bought.find(({ key }) => key === 'first')?.question.instructions).toBe('Does `a` fit `b`?');
});

test.each([
  [question('', 'Is {{ bdy }} urgent?'), '', 'Did you mean "body"?\nIts fields are id, subject, body'],
  [question('', 'Is {{ body }} urgent?'), '--state-fields subject', 'outside --state-fields'],
  [question('gold: subject'), '--state-fields subject', 'is a gold field'],
  [question('gold: meta_truth'), '', 'its "meta.truth" would be sent'],
])('a field that cannot be sent is refused', async (questions, flags, message) => {
  const { service, label } = await setUp([ROW], questions);
  expect(await label(flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(service.calls).toEqual([]);
});

test('numbers, keys and labels keep their text and order on the wire and in the output', async () => {
  const row = '{"10":1234567890123456789,"2":1.10,"__proto__":"a\u2028😀"}';
  const { service, work, label } = await setUp(
    [],
    'questions:\n  q: {kind: choice, instructions: Which?, criteria: [no, 10, 2, 1.0, 007]}',
  );
  work.write('rows.jsonl', row);
  expect((await label()).stdout).toContain(`"row":${row}`);
  expect(service.calls[0]?.text).toContain(`"state":${row}`);
  expect(service.calls[0]?.text).toContain('{"no":null,"10":null,"2":null,"1.0":null,"007":null}');
});

test('an empty row is skipped for nothing, and an unreadable one is never sent', async () => {
  const { service, work, label } = await setUp([], question('state_fields: [text]'));
  work.write('rows.jsonl', '{"id":1,"text":" "}\n{"text":"fine"}\n{"text": oops\n');
  const { code, records } = await label();
  expect(records[0]).toMatchObject({
    answers: { q: { skipped: 'empty', label: null, value: null } },
    error_kind: null,
  });
  expect(records[2]).toMatchObject({ row: '{"text": oops', error_kind: 'input' });
  expect([code, service.calls.length]).toEqual([3, 1]);
});

test('a whole row with an id or the answer in it draws a warning, even with --quiet', async () => {
  const { label } = await setUp([{ ticket_id: 1, text: 'Now!', label: 'yes' }]);
  expect((await label('--quiet')).stderr).toMatch(
    /"label", which looks like the answer, and "ticket_id", which looks like an id.*--state-fields text/,
  );
  expect((await label('--quiet --state-fields text')).stderr).toBe('');
});

describe('a long row', () => {
  const long = (length: number): object => ({ title: 'Kept', text: `START ${'word '.repeat(length / 5)} END` });

  test('is marked, is skipped when the service says so, and is not sent when that is certain', async () => {
    const { service, label } = await setUp([long(20_000), long(140_000), long(900_000)]);
    const { code, records, stderr } = await label();
    expect(records.map(({ answers }) => [answers.urgent.long_input, answers.urgent.skipped])).toEqual([
      [true, undefined],
      [undefined, 'too_long'],
      [undefined, 'too_long'],
    ]);
    expect([code, service.calls.length]).toEqual([0, 2]);
    expect(stderr).toContain('Skipped as too long for the model: 2 rows');
  });

  test('keeps its start, its end and its short fields with --truncate', async () => {
    const { service, label } = await setUp([long(100), long(140_000), long(900_000)]);
    const { records } = await label('--truncate');
    expect(records.map(({ answers }) => answers.urgent.truncated)).toEqual([undefined, true, true]);
    for (const { state } of service.bought)
      expect(state).toEqual({ title: 'Kept', text: expect.stringMatching(/^START .* END$/) });
    await label('--truncate');
    expect(service.bought).toHaveLength(3);
  });
});

test('images, audio and files are left out of a transcript', async () => {
  const text = { type: 'text', text: 'See this' };
  const media = [
    { type: 'image_url', image_url: { url: 'https://example.com/a.png' } },
    { type: 'input_audio', input_audio: { data: 'AAAA' } },
    { type: 'document', source: { type: 'base64', data: 'AAAA' } },
    { inlineData: { mimeType: 'image/png', data: 'AAAA' } },
  ];
  const listing = { files: [{ type: 'file', name: 'a.txt' }], note: 'data:sales/2024, as agreed' };
  const rows = [
    { content: [text, ...media], note: 'before data:image/png;base64,AAAA== after' },
    { photo: 'data:image/png;base64,AAAA' },
    listing,
  ];
  const { work, label } = await setUp(rows, ONE_QUESTION);
  const states = parseLines((await work.run('body rows.jsonl -q q.yaml')).stdout).map(({ state }) => state);
  expect(states).toEqual([{ content: [text], note: 'before  after' }, listing]);
  const { records, stderr } = await label();
  expect(records.map(({ row }) => row)).toEqual(rows);
  expect(records[1].answers.urgent.skipped).toBe('empty');
  expect(stderr).toContain('images, audio and files were left out');
});
