// The library on rows from a generator: node library-run.mjs COUNT QUESTIONS
import { label, loadQuestions } from 'classifyq';

const [count, questionsPath] = process.argv.slice(2);
async function* rows() {
  for (let at = 0; at < Number(count); at++)
    yield { text: `Message ${at} asks where the parcel is, and when it will come` };
}
for await (const { error_message: message } of label(rows(), await loadQuestions(questionsPath), {
  model: 'typesafe:jev-latest',
})) {
  if (message) throw new Error(message);
}
