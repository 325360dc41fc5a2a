import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { questionFileSchema } from '../../src/questions/schema.js';
import { ROOT } from '../helpers/cli.js';
import { setUp } from '../helpers/setup.js';

const files = readdirSync(join(ROOT, 'questions')).filter((name) => name.endsWith('.yaml'));

test.each(files)('%s passes check --strict, and labels the fixture that it names', async (name) => {
  const { work } = await setUp();
  const path = join(ROOT, 'questions', name);
  const fixture = join(ROOT, /fixtures\/\w+\.\w+/.exec(readFileSync(path, 'utf8'))?.[0] ?? '');
  expect(await work.run(['check', fixture, '-q', path, '--strict'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('no findings'),
  });
  expect((await work.run(['label', fixture, '-q', path])).code).toBe(0);
});

test('the published JSON Schema is the current one', async () => {
  await expect(`${JSON.stringify(questionFileSchema(), null, 2)}\n`).toMatchFileSnapshot(
    join(ROOT, 'questions/questions.schema.json'),
  );
});
