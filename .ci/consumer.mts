// A program outside the checkout, which must type-check and run against the installed package.
import assert from 'node:assert';
import { type Answer, label, loadQuestions } from 'classifyq';

const questions = await loadQuestions('node_modules/classifyq/questions/reviews.yaml');
const answers: (Answer | undefined)[] = [];
for await (const record of label([{ text: 'I love it. It is the best kettle I have had.' }], questions, { model: 'local' })) {
  answers.push(record.answers.sentiment);
}
assert.deepStrictEqual(answers.map((answer) => answer?.label), ['positive']);
