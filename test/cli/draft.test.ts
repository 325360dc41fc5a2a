import { expect, test } from 'vitest';
import type { FakeService } from '../helpers/fake-service.js';
import { setUp } from '../helpers/setup.js';

const entry = (fields: object): object => ({
  name: 'Is Polite',
  kind: 'noul',
  instructions: 'Is {{ reply }} polite?',
  good_answer: 'yes',
  labels: [],
  levels: [],
  not_applicable: '',
  ...fields,
});

function script(service: FakeService, ...forms: object[]): void {
  service.reply = () => {
    const content = JSON.stringify({ further_questions: [], cannot_judge: [], ...forms[service.calls.length - 1] });
    return { status: 200, body: { choices: [{ message: { content } }] } };
  };
}

test('writes a file that label can use, from the column names alone, and lists what cannot be judged', async () => {
  const { service, work } = await setUp([{ ask: 'confidential', reply: 'confidential' }]);
  script(service, {
    first_question: entry({}),
    further_questions: [
      entry({
        name: 'handover',
        kind: 'score',
        instructions: '{{ reply }} offers a person.',
        levels: ['Offers nobody', 'Offers a person'],
        not_applicable: '{{ ask }} wants no person',
      }),
      entry({
        name: 'topic',
        kind: 'choice',
        instructions: 'What is {{ ask }} about?',
        labels: [
          { label: 'no', description: 'a: b' },
          { label: 'other', description: '' },
        ],
      }),
    ],
    cannot_judge: [{ what: 'The length.\nmodel: elsewhere', alternative: 'Count words in code.' }],
  });
  const { code, stderr } = await work.run(['draft', 'polite and short', '--rows', 'rows.jsonl', '-o', 'new.yaml']);
  expect([code, service.calls.length]).toEqual([0, 1]);
  expect(stderr).toContain('Instead: Count words in code.');
  expect(service.calls[0]?.body.messages[1].content).toBe('polite and short\n\nField names: ["ask","reply"]');
  service.reply = () => undefined;
  expect((await work.run('check -q new.yaml rows.jsonl --strict')).code).toBe(0);
  expect(JSON.parse((await work.run('label rows.jsonl -q new.yaml')).stdout)).toMatchObject({
    model: 'typesafe/jev-latest',
    answers: { is_polite: {}, handover: {}, topic: {} },
  });
});

test.each([
  [{ instructions: 'Is {{ reply }} not rude?' }, 'is negated'],
  [{ instructions: 'Is {{ answer }} polite?' }, 'no field "answer"'],
  [{ kind: 'score' }, 'takes 2 to 10 levels'],
])('repairs %j once', async (fault, told) => {
  const { service, work } = await setUp([{ reply: 'x' }]);
  script(service, { first_question: entry(fault) }, { first_question: entry({}) });
  expect((await work.run('draft polite --rows rows.jsonl -m chat:small')).stdout).toContain(
    'instructions: Is {{ reply }} polite?',
  );
  expect(service.calls[1]?.body.messages.at(-1).content).toContain(told);
});

test('writes nothing when the repair is invalid too', async () => {
  const { service, work } = await setUp();
  script(service, {}, {}, { first_question: entry({}) });
  expect(await work.run('draft polite -o new.yaml')).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('no valid question file'),
  });
  expect([work.has('new.yaml'), service.calls.length]).toEqual([false, 2]);
});

test('never overwrites a file', async () => {
  const { service, work } = await setUp();
  expect(await work.run('draft polite -o q.yaml')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('never overwrites'),
  });
  expect(service.calls).toEqual([]);
});
