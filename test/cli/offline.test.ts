import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { parseLines, Workdir } from '../helpers/cli.js';
import { KEY } from '../helpers/fake-service.js';
import { ONE_QUESTION, setUp, THREE_QUESTIONS, textRows } from '../helpers/setup.js';

describe('body', () => {
  test.each(['typesafe/jev-latest', 'typesafe:jev-latest', 'chat:small'])(
    'prints the very bytes that label sends to %s',
    async (model) => {
      const { service, work, label } = await setUp(textRows(3, 'é "quoted"'), THREE_QUESTIONS);
      const { stdout } = await work.run(`body rows.jsonl -q q.yaml -m ${model}`);
      expect(service.calls).toEqual([]);
      await label(`-m ${model} -c 1`);
      expect(stdout).toBe(service.calls.map(({ text }) => `${text}\n`).join(''));
    },
  );

  test('needs no key, and uses a sample when there are no rows', async () => {
    const work = new Workdir();
    work.write('q.yaml', 'questions:\n  q: {kind: noul, instructions: "Is {{ reply.text }} kind?"}');
    const { code, stdout, stderr } = await work.run('body -q q.yaml');
    expect([code, Object.keys(parseLines(stdout)[0].state)]).toEqual([0, ['reply.text']]);
    expect(stderr).toContain('assumed to be a decision model');
  });

  test('--curl prints a command that a shell runs as it is, with the key as a name', async () => {
    const rows = [{ text: `it's $(touch ran) \`touch ran\` "x" \\` }];
    const { service, work } = await setUp(rows);
    const { stdout } = await work.run('body rows.jsonl -q q.yaml --curl');
    expect(stdout).not.toContain(KEY);
    await promisify(execFile)('sh', ['-c', `curl() { printf '%s\\n' "$@" > arguments; }; ${stdout}`], {
      cwd: work.dir,
      env: work.env,
    });
    const given = work.read('arguments').trimEnd().split('\n');
    expect(given).toEqual(
      expect.arrayContaining([`${service.url}/v3/router/decisions`, `Authorization: Bearer ${KEY}`]),
    );
    expect([JSON.parse(given.at(-1) as string).state, work.has('ran')]).toEqual([rows[0], false]);
  });
});

describe('check', () => {
  test('gives advice with its line, which only --strict turns into a failure', async () => {
    const work = new Workdir();
    work.write('q.yaml', 'questions:\n  calm:\n    kind: noul\n    instructions: Is the reply not rude?\n');
    const { code, stdout } = await work.run('check -q q.yaml');
    expect(code).toBe(0);
    expect(stdout).toMatch(/^q\.yaml:4: calm is negated \("not"\).*\[negation\]\n {2}Ask for the thing itself/);
    expect((await work.run('check -q q.yaml --strict')).code).toBe(1);
    work.write('q.yaml', `${work.read('q.yaml')}    lint_ignore: [negation]\n`);
    expect((await work.run('check -q q.yaml --strict')).code).toBe(0);
  });

  test('foretells a run’s requests, tokens and cost, without a request', async () => {
    const { service, work, label } = await setUp(
      [...textRows(30), ...textRows(30).slice(-5), { text: '' }],
      THREE_QUESTIONS,
    );
    await label('--limit 10');
    const { estimate } = JSON.parse((await work.run('check rows.jsonl -q q.yaml --json')).stdout);
    expect(estimate).toMatchObject({
      rows: 36,
      empty: 1,
      answers: 105,
      cached_answers: 30,
      repeated_answers: 15,
      requests: 20,
    });
    expect((await work.run('check rows.jsonl -q q.yaml')).stdout).toMatch(
      /sends text to[^]*105, 30 cached[^]*cost +about \$/,
    );
    expect(service.calls).toHaveLength(10);
    await label('--summary summary.json');
    const summary = JSON.parse(work.read('summary.json'));
    expect(summary.requests).toBe(20);
    expect(Math.abs(estimate.cost / summary.cost - 1)).toBeLessThan(0.15);
  });

  test('refuses a field that the rows lack', async () => {
    const { work } = await setUp(textRows(1), `state_fields: [txt]\n${ONE_QUESTION}`);
    expect(await work.run('check rows.jsonl -q q.yaml')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Did you mean "text"?'),
    });
  });
});

describe('models', () => {
  test('lists what the key can call, one id to a line', async () => {
    const { work } = await setUp();
    const ids = (await work.run('models')).stdout.split('\n');
    expect(ids).toEqual(expect.arrayContaining(['typesafe/jev-latest', 'judge/one', 'typesafe:jev-latest']));
    expect(ids.filter((id) => /chat|off/.test(id))).toEqual([]);
    expect(JSON.parse((await work.run('models --kind chat --provider orq --json')).stdout)).toEqual([
      { id: 'judge/chat', input_price: 0.042, output_price: 0.2 },
    ]);
  });

  test.each([undefined, { unexpected: true }])(
    'fails, rather than list nothing, when the catalogue is %j',
    async (catalogue) => {
      const { service, work } = await setUp();
      service.catalogue = catalogue;
      expect(await work.run('models')).toMatchObject({
        code: 4,
        stdout: '',
        stderr: expect.stringContaining('Cannot read the models of Orq'),
      });
    },
  );
});
