import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { BIN, ROOT } from '../helpers/cli.js';
import { setUp } from '../helpers/setup.js';

const HEAVY = ['bullmq', 'ioredis', 'openai', '@opentelemetry', '@huggingface', 'hyparquet', 'preact', 'ora'];

test.each([
  ['label', [BIN, 'label', 'rows.jsonl', '-q', 'q.yaml']],
  ['the library', [join(ROOT, 'dist/index.mjs')]],
])('%s loads no heavy package that it does not use', async (_, args) => {
  const { work } = await setUp();
  // A coverage report names every script that was loaded, and the bundler names each package in its scripts.
  await promisify(execFile)(process.execPath, args, {
    cwd: work.dir,
    env: { ...work.env, NODE_V8_COVERAGE: 'loaded' },
  });
  const reports = readdirSync(work.path('loaded')).map((name) => work.read(`loaded/${name}`));
  const urls = new Set(reports.join().match(/file:[^"]+\.js/g));
  const code = [...urls].map((url) => readFileSync(new URL(url), 'utf8')).join();
  expect(['yaml', ...HEAVY].filter((name) => code.includes(`// node_modules/${name}/`))).toEqual(['yaml']);
});
