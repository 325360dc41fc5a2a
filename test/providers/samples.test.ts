import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { body, label, models, parseQuestions, type QuestionSet, StoppedError } from '../../src/index.js';
import { sharedPath } from '../helpers/cli.js';

const SAMPLES = sharedPath('providers/samples');
const PREFIXES: Record<string, string> = {
  orq: 'orq',
  openrouter: 'openrouter',
  vercel: 'vercel',
  openai: 'openai',
  'openai-chat': 'chat',
};
const VARIABLES: Record<string, string> = { vercel: 'AI_GATEWAY', chat: 'OPENAI' };

/** What must follow from each reply that is not simply answered. */
const EXPECTED: [RegExp, string][] = [
  [/too_long|413|ok_truncated|sglang error_400/, 'too_long'],
  [/refusal/, 'refusal'],
  [/openai-chat ok/, 'parse'],
  [/firewall|unsupported|(openai|vercel|llama-cpp) error_400$|orq error_422/, 'failed'],
  [/spent|quota/, 'stopped'],
  [/429|408|499|502|503|529|overload/, 'retried'],
  [/error/, 'stopped'],
  [/ok/, 'answered'],
];

const read = (file: string): any => JSON.parse(readFileSync(join(SAMPLES as string, `${file}.json`), 'utf8'));
const files = SAMPLES ? readdirSync(SAMPLES).flatMap((name) => /^(?!packing)(.*)\.json$/.exec(name)?.[1] ?? []) : [];
const replies = files.flatMap((file) =>
  Object.keys(read(file)).flatMap((name) => (/^(ok|error)/.test(name) ? [[file, name] as const] : [])),
);

/** Gives the sample once, and then a reply with no answers. */
async function serve(file: string, sample: any): Promise<{ env: Record<string, string>; posts: string[] }> {
  const posts: string[] = [];
  const server = createServer((request, response) => {
    const reply = request.method === 'GET' || posts.push(request.url ?? '') === 1 ? sample : { status: 200, body: {} };
    request.resume();
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers, 'retry-after': '0' });
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
  });
  await new Promise<void>((done) => server.listen(0, '127.0.0.1', done));
  onTestFinished(() => void server.close());
  const prefix = PREFIXES[file] ?? 'typesafe';
  const name = VARIABLES[prefix] ?? prefix.toUpperCase();
  const key = prefix === 'typesafe' && file !== 'typesafe' ? '' : 'sample-key';
  return {
    env: {
      [`${name}_BASE_URL`]: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      [`${name}_API_KEY`]: key,
    },
    posts,
  };
}

function scene(file: string): { rows: unknown[]; questions: QuestionSet; model: string } {
  const { state, questions } = read('typesafe').request.body;
  const model = `${PREFIXES[file] ?? 'typesafe'}:${read(file).request?.body.model ?? 'chat-model'}`;
  return { rows: [state], questions: parseQuestions(JSON.stringify({ questions })), model };
}

describe.skipIf(!SAMPLES)('the published samples', () => {
  test.each(files.filter((file) => file !== 'openai-chat'))('our request equals that of %s', async (file) => {
    const { rows, questions, model } = scene(file);
    const { value } = await body(rows, questions, { model, env: {} }).next();
    const { request } = read(file);
    expect(JSON.parse(value.body)).toEqual(request.body);
    expect(file in PREFIXES ? value.url : new URL(value.url).pathname).toBe(
      file in PREFIXES ? request.url : '/v1/systemone',
    );
  });

  test.each(replies)('%s %s', async (file, name) => {
    const { rows, questions, model } = scene(file);
    const { env, posts } = await serve(file, read(file)[name]);
    const outcomeOf = async (): Promise<string> => {
      for await (const { error_kind: kind, answers } of label(rows, questions, {
        model,
        env,
        cache: false,
        backoff: 0,
      })) {
        if (name === 'error_502_refusal') return posts.length === 2 && !answers.mood ? 'refusal' : 'not split off';
        if (posts.length > 1) return 'retried';
        if (kind) return kind === 'api_status' ? 'failed' : kind;
        return (
          answers.refund?.skipped ??
          (answers.refund?.label === true && answers.desk?.label === 'returns' && answers.mood?.label
            ? 'answered'
            : 'misread')
        );
      }
      return 'nothing';
    };
    const outcome = await outcomeOf().catch((error: unknown) =>
      error instanceof StoppedError ? 'stopped' : Promise.reject(error),
    );
    expect(outcome).toBe(EXPECTED.find(([pattern]) => pattern.test(`${file} ${name}`))?.[1]);
  });

  test('the catalogues list only enabled models whose flag is exactly true', async () => {
    const listed = async (file: string, name: string): Promise<unknown> =>
      models({ env: (await serve(file, read(file)[name])).env });
    expect(await listed('orq', 'catalogue')).toMatchObject([
      { id: 'typesafe/jev-latest', input_price: 0.042 },
      { id: 'openai/gpt-6-luna' },
    ]);
    expect(await listed('typesafe', 'models')).toContainEqual({
      id: 'typesafe:jev-latest',
      input_price: 0.042,
      output_price: 0,
    });
    await expect(listed('orq', 'catalogue_null')).rejects.toThrow('Cannot read the models');
  });
});

test('our request for each kind equals the one that evaluatorq builds', async () => {
  const questions = parseQuestions(`questions:
  plain: {kind: noul, instructions: Is it a complaint?}
  described: {kind: noul, instructions: Is it urgent?, criteria: {true: a hazard, false: a nuisance}}
  listed: {kind: choice, instructions: Which room?, criteria: [hall, other]}
  mapped: {kind: choice, instructions: Which part?, criteria: {bulb: gives the light, other: }}
  scale: {kind: score, instructions: How bad is it?, criteria: [works, flickers, dead]}`);
  const { value } = await body([{ text: 'The lamp flickers', stars: 2 }], questions, { env: {} }).next();
  expect(JSON.parse(value.body)).toEqual(
    JSON.parse(readFileSync(join(import.meta.dirname, 'evaluatorq-request.json'), 'utf8')),
  );
});
