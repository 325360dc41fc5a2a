// Measures the local model through the CLI, and prints the figures of docs/local.md and docs/cascade.md.
//   node test/bench/local.mjs [zero-shot] [trained] [cascade] [speed] [--model ID] [--encoder ID] [--python PATH]
// --python names an interpreter that has sentence-transformers, to compare speeds with.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { parseArgs, promisify } from 'node:util';
import { parse } from 'csv-parse/sync';

const ROOT = resolve(import.meta.dirname, '../..');
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    data: { type: 'string', default: join(ROOT, '../shared/data') },
    model: { type: 'string', default: 'local' },
    encoder: { type: 'string', default: 'sentence-transformers/all-MiniLM-L6-v2' },
    python: { type: 'string' },
  },
});
const run = promisify(execFile);
const folder = mkdtempSync(join(tmpdir(), 'classifyq-bench-'));

const read = (path) => readFileSync(join(flags.data, path), 'utf8');
const table = (path) => parse(read(`labelled/${path}`), { columns: true });
const halves = (rows) => ({ train: rows.filter((_, at) => at % 2 === 0), test: rows.filter((_, at) => at % 2 === 1) });
const intents = JSON.parse(read('labelled/banking77/categories.json'));

const banking = {
  name: 'banking77',
  train: table('banking77/train.csv'),
  test: table('banking77/test.csv'),
  question: {
    kind: 'choice',
    instructions: 'Which banking support intent does this customer message express?',
    criteria: Object.fromEntries(intents.map((intent) => [intent, intent.replaceAll('_', ' ')])),
  },
};
const sms = {
  name: 'sms-spam',
  ...halves(table('sms-spam/all.csv')),
  question: {
    kind: 'noul',
    instructions: 'Is this text message spam?',
    criteria: {
      true: 'unsolicited promotion, prize, scam or premium-rate bait',
      false: 'a normal personal or transactional message',
    },
    gold_map: { spam: true, ham: false },
  },
};
const poems = {
  name: 'poem-sentiment',
  train: table('poem-sentiment/train.csv'),
  test: table('poem-sentiment/test.csv'),
  question: {
    kind: 'choice',
    instructions: 'What sentiment does this line of verse carry?',
    criteria: {
      negative: 'a negative feeling',
      no_impact: 'neutral, with no feeling',
      positive: 'a positive feeling',
      mixed: 'both positive and negative feelings',
    },
  },
};
const levelOf = (rating) => (rating <= -0.5 ? 'negative' : rating >= 0.5 ? 'positive' : 'neutral');
const reviews = {
  name: 'vader-amazon',
  ...halves(table('vader-amazon/all.csv').map(({ text, label }) => ({ text, label: levelOf(Number(label)) }))),
  question: {
    kind: 'score',
    instructions: 'How positive is this sentence of a product review?',
    criteria: ['negative', 'neutral', 'positive'],
  },
};

const PARTS = {
  async 'zero-shot'() {
    for (const set of [banking, sms, poems, reviews]) show(set.name, await label(set, flags.model));
  },

  async trained() {
    const tenEach = intents.flatMap((intent) => {
      const rows = banking.train.filter((row) => row.label === intent);
      return Array.from({ length: 10 }, (_, at) => rows[Math.floor((at * rows.length) / 10)]);
    });
    for (const set of [{ ...banking, train: tenEach }, banking, sms, poems, reviews]) {
      const { examples, accuracy, seconds } = await train(set);
      show(set.name, { examples, seconds, held_out: accuracy, ...(await label(set, 'local:./model')) });
    }
  },

  async cascade() {
    const recorded = read('recorded/banking77/rows.jsonl').trim().split('\n').map(JSON.parse);
    const test = recorded.map(({ source_row }) => banking.test[source_row]);
    const jev = await replay(new Map(recorded.map((answer, at) => [test[at].text, answer])));
    const env = { TYPESAFE_BASE_URL: `http://127.0.0.1:${jev.address().port}`, TYPESAFE_API_KEY: 'replay' };
    const set = { ...banking, test };
    const { cut_off } = await train(banking, ['--sample', '2000']);
    show('Jev alone', await label(set, 'typesafe:jev-latest', [], env));
    show('local alone', await label(set, 'local:./model'));
    for (const below of new Set([0.5, 0.8, cut_off.threshold])) {
      const escalate = ['--escalate', 'typesafe:jev-latest', '--below', String(below)];
      const name = `--below ${below}${below === cut_off.threshold ? ', as train advises' : ''}`;
      show(name, await label(set, 'local:./model', escalate, env));
    }
    jev.close();
  },

  async speed() {
    for (const runtime of ['native', 'wasm']) {
      const env = { CLASSIFYQ_LOCAL_RUNTIME: runtime };
      show(`${runtime}: train banking77`, { seconds: (await train(banking, [], env)).seconds });
      const { rows, per_second } = await label({ ...banking, test: banking.train }, 'local:./model', [], env);
      show(`${runtime}: trained banking77`, { rows, per_second });
      if (flags.python && runtime === 'native') {
        const peer = [join(import.meta.dirname, 'local-peer.py'), flags.encoder, join(folder, 'test.jsonl')];
        show('sentence-transformers', { rows, per_second: Number((await run(flags.python, peer)).stdout) });
      }
      for (const set of [
        { ...banking, test: banking.test.filter((_, at) => at % 10 === 0) },
        { ...sms, test: table('sms-spam/all.csv').slice(0, 300) },
      ]) {
        show(`${runtime}: zero-shot ${set.name}`, await label(set, flags.model, [], env));
      }
    }
  },
};

try {
  for (const part of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
    console.log(`\n${part}`);
    await PARTS[part]();
  }
} finally {
  rmSync(folder, { recursive: true });
}

async function train(set, more = [], env = {}) {
  const args = ['train', ...inputs(set, 'train'), '-o', 'model', '--encoder', flags.encoder, '--json', ...more];
  const { stdout, seconds } = await classifyq(args, env);
  return { ...JSON.parse(stdout).questions.q, seconds };
}

/** With an empty cache. The time is that of the whole command. */
async function label(set, model, more = [], env = {}) {
  const outputs = ['-o', 'answers.jsonl', '--summary', 'summary.json', '--cache-dir', mkdtempSync(join(folder, 'c'))];
  const { seconds } = await classifyq(['label', ...inputs(set, 'test'), '-m', model, ...outputs, ...more], env);
  const { rows, requests } = JSON.parse(readFileSync(join(folder, 'summary.json'), 'utf8'));
  const { stdout } = await classifyq(['report', 'answers.jsonl', '-q', 'q.yaml', '--json']);
  const { accuracy, macro_f1, ece } = JSON.parse(stdout).questions.q;
  rmSync(join(folder, 'answers.jsonl'));
  return { rows, accuracy, macro_f1, ece, requests, per_second: rows / seconds };
}

function inputs(set, split) {
  writeFileSync(join(folder, 'q.yaml'), JSON.stringify({ questions: { q: { ...set.question, gold: 'label' } } }));
  writeFileSync(join(folder, `${split}.jsonl`), set[split].map((row) => `${JSON.stringify(row)}\n`).join(''));
  return [`${split}.jsonl`, '-q', 'q.yaml'];
}

async function classifyq(args, env = {}) {
  const start = performance.now();
  const options = { cwd: folder, env: { ...process.env, NO_PROXY: '127.0.0.1', ...env }, maxBuffer: 2 ** 26 };
  const { stdout } = await run(process.execPath, [join(ROOT, 'bin/classifyq.js'), ...args], options);
  return { stdout, seconds: (performance.now() - start) / 1000 };
}

/** Serves recorded answers. Only the top probability was published, so the other labels share the rest evenly. */
async function replay(answers) {
  const answerTo = ({ state }) => {
    const { pred, p_top, confidence } = answers.get(state.text);
    const shareOf = (intent) => (intent === pred ? p_top : (1 - p_top) / (intents.length - 1));
    const probabilities = Object.fromEntries(intents.map((intent) => [intent, shareOf(intent)]));
    const usage = { input_tokens: 0, output_tokens: 0 };
    return { model: 'jev', answers: { q: { type: 'choice', choice: pred, probabilities, confidence } }, usage };
  };
  const server = createServer((request, response) => {
    void json(request).then((body) => response.end(JSON.stringify(answerTo(body))));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

function show(name, figures) {
  const cells = Object.entries(figures).map(([key, value]) => `${key} ${Number(value.toFixed(value > 1 ? 1 : 4))}`);
  console.log(`  ${name.padEnd(30)} ${cells.join(', ')}`);
}
