// A bare loop with 64 requests in flight: node loop.mjs sdk|fetch ROWS QUESTIONS OUTPUT
import { createWriteStream, readFileSync } from 'node:fs';

const [client, rowsPath, questionsPath, outputPath] = process.argv.slice(2);
const { questions } = JSON.parse(readFileSync(questionsPath, 'utf8'));
const lines = readFileSync(rowsPath, 'utf8').trimEnd().split('\n').values();
const output = createWriteStream(outputPath);

async function withSdk() {
  const { TypeSafeClient } = await import('@typesafe-ai/sdk');
  const sdk = new TypeSafeClient();
  return (state) => sdk.systemOne({ state, questions });
}

function withFetch() {
  const url = `${process.env.TYPESAFE_BASE_URL}/v1/systemone`;
  const headers = { authorization: `Bearer ${process.env.TYPESAFE_API_KEY}`, 'content-type': 'application/json' };
  return async (state) =>
    (
      await fetch(url, { method: 'POST', headers, body: JSON.stringify({ model: 'jev-latest', state, questions }) })
    ).json();
}

const ask = client === 'sdk' ? await withSdk() : withFetch();
async function work() {
  for (const line of lines) {
    const row = JSON.parse(line);
    output.write(`${JSON.stringify({ row, answers: (await ask(row)).answers })}\n`);
  }
}
await Promise.all(Array.from({ length: 64 }, work));
output.end();
