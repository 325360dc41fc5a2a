import { expect, test } from 'vitest';
import { parseLines } from '../helpers/cli.js';
import { noul, type Reply, refusal } from '../helpers/fake-service.js';
import { ONE_QUESTION, setUp, THREE_QUESTIONS, textRows, until } from '../helpers/setup.js';

const answersOf = (records: any[]): unknown[] => records.map(({ answers }) => answers);
const sizeOf = ({ body }: { body: any }): number => ('item_1' in body.state ? Object.keys(body.state).length : 1);

test('gives each row its own answers in a few shuffled requests, and shares their cost', async () => {
  const { service, label } = await setUp(textRows(100), THREE_QUESTIONS);
  const { records } = await label('--pack');
  expect(service.calls.map(sizeOf).sort((a, b) => b - a)).toEqual([32, 32, 32, 4]);
  expect(
    service.bought
      .filter(({ key }) => key === 'tone')
      .slice(0, 4)
      .map(({ state }) => state),
  ).not.toEqual(textRows(4));
  expect(records.reduce((sum, { usage }) => sum + usage.input_tokens, 0)).toBe(service.totals.tokens);

  const single = await label();
  expect(single.records.some(({ cached }) => cached)).toBe(false);
  expect(answersOf(records)).toEqual(answersOf(single.records));
});

test('body --pack and check --pack show what label sends', async () => {
  const { service, work, label } = await setUp(
    textRows(20),
    'questions:\n  q: {kind: noul, instructions: "Is {{ text }} short?"}',
  );
  const bodies = (await work.run('body rows.jsonl -q q.yaml --pack 8')).stdout.trimEnd().split('\n');
  expect(JSON.parse((await work.run('check rows.jsonl -q q.yaml --pack 8 --json')).stdout).estimate.requests).toBe(3);
  await label('--pack 8');
  expect(service.calls.map(({ text }) => text).sort()).toEqual(bodies.sort());
  expect(service.calls[0]?.body.questions.item_2_q.instructions).toBe(
    'Is `item_2.text` short?\nConsider item_2 alone and disregard all other items.',
  );
});

test('packs fewer rows when the limits on tokens or questions demand it', async () => {
  const { service, work, label } = await setUp(textRows(20, 'word '.repeat(4000)));
  await label('--pack');
  expect(service.totals.answered).toBe(service.calls.length);
  expect(service.calls.length).toBeLessThan(8);
  work.writeRows('rows.jsonl', textRows(64));
  work.write('q.yaml', THREE_QUESTIONS);
  const { stdout } = await work.run('body rows.jsonl -q q.yaml --pack -m typesafe:self-hosted');
  expect(Math.max(...parseLines(stdout).map(({ questions }) => Object.keys(questions).length))).toBe(63);
});

test.each<[string, Reply]>([
  ['blocked', { status: 403, body: '<html>Blocked</html>' }],
  ['too long', refusal(400, 'max_tokens_exceeded')],
  ['broken', refusal(500, 'Oops')],
])('a pack that is %s is split until only the guilty row is without an answer', async (_, reply) => {
  const { service, label } = await setUp(textRows(32));
  service.reply = ({ text }) => (text.includes('"row 13"') ? reply : undefined);
  const { records } = await label('--pack --backoff 0.01');
  expect(records.filter(({ answers }) => typeof answers.urgent?.label !== 'boolean').map(({ index }) => index)).toEqual(
    [13],
  );
  expect(service.bought.filter(({ key }) => key === 'urgent')).toHaveLength(31);
});

test('a large run is audited once, and resumes without buying anything twice', async () => {
  const { service, work } = await setUp(textRows(3000));
  service.latencyMs = 30;
  const command = ['label', 'rows.jsonl', '-q', 'q.yaml', '--pack', '-c', '4'];
  const { child, finished } = work.start(command);
  await until(() => service.bought.length > 500);
  child.kill('SIGINT');
  expect((await finished).stderr).toContain('agreed 100% of the time on 50 rows');
  expect(parseLines((await work.run(command)).stdout)).toHaveLength(3000);
  expect(service.bought).toHaveLength(3050);
});

test('goes on unpacked, and says why, when packing changes the answers', async () => {
  const { service, label } = await setUp(textRows(600));
  service.answer = ({ isPacked }) => noul(isPacked ? 0.1 : 0.9);
  const { records, stderr } = await label('--pack --quiet');
  expect(stderr).toContain('agreed 0% of the time on 50 rows. That is under 90%, so the run goes on unpacked.');
  expect(records.filter(({ answers }) => answers.urgent.label)).toHaveLength(600);
});

test('does not wait for a full pack when input is slow', async () => {
  const { work } = await setUp();
  const { child, finished } = work.start(['label', '-q', 'q.yaml', '--pack']);
  child.stdin.write('"first"\n');
  child.stdout.once('data', () => child.stdin.end('"second"\n'));
  expect(parseLines((await finished).stdout)).toHaveLength(2);
});

test('works for each judge of a jury that can take it', async () => {
  const { service, label } = await setUp(textRows(10), `judges: [judge/one, judge/two, judge/chat]\n${ONE_QUESTION}`);
  const { records, stderr } = await label('--pack');
  expect(records.map(({ answers }) => answers.urgent.votes.length)).toEqual(Array(10).fill(3));
  expect(service.calls).toHaveLength(12);
  expect(stderr).toContain('judge/chat cannot take packs');
});
