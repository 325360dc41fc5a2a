// npm run bench -- [cpu] [limit] [start] [memory] [wide] [--python PATH] [--texts FILE.csv]
// --python names an interpreter that has evaluatorq. --texts names a table whose `text` column `limit` sends.
import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'csv-parse/sync';
import { BENCH, compare, type Measured, madeUpText, printTable, Rig, ROOT } from './rig.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { python: { type: 'string' }, texts: { type: 'string' } },
});

const JEV = '-m typesafe:jev-latest';
const ONE = { card: { type: 'noul', instructions: 'Is the message about a payment card?' } };
const THREE = {
  ...ONE,
  topic: {
    type: 'choice',
    instructions: 'What is it about?',
    criteria: { billing: null, delivery: null, other: null },
  },
  tone: { type: 'score', instructions: 'How polite is it?', criteria: ['rude', 'neutral', 'warm'] },
};

async function cpu(rig: Rig): Promise<void> {
  const count = 20_000;
  rig.writeRows('rows.jsonl', count);
  const files = ['rows.jsonl', 'three.json', 'out.jsonl'];
  const label = (): Promise<Measured> => rig.classifyq(`label rows.jsonl -q three.json -o out.jsonl ${JEV}`);
  const { python } = flags;
  const results = await compare(3, {
    classifyq() {
      rig.forget();
      return label();
    },
    'classifyq, all cached': label,
    'TypeSafe SDK loop': () => rig.node(join(BENCH, 'peers/loop.mjs'), 'sdk', ...files),
    '`fetch` loop': () => rig.node(join(BENCH, 'peers/loop.mjs'), 'fetch', ...files),
    ...(python && { evaluatorq: () => rig.run(python, [join(BENCH, 'peers/evaluatorq-loop.py'), ...files]) }),
  });
  const against = (name: string, cpuMs: number): number => cpuMs / (results.get(name) as Measured).cpuMs;
  printTable(
    ['20,000 rows', 'CPU ms per 1,000 rows', 'against the SDK', 'against `fetch`', 'rows/s', 'peak MB'],
    [...results].map(([name, { cpuMs, seconds, peakMb }]) => [
      name,
      (cpuMs * 1000) / count,
      against('TypeSafe SDK loop', cpuMs),
      against('`fetch` loop', cpuMs),
      count / seconds,
      peakMb,
    ]),
  );
}

async function limit(rig: Rig): Promise<void> {
  const { service } = rig;
  const texts = flags.texts
    ? parse<{ text: string }>(readFileSync(flags.texts), { columns: true }).map(({ text }) => text)
    : undefined;
  service.latencyMs = () => 250 * (0.5 + Math.random());
  service.requestLimit.perSecond = 80;
  service.tokenLimit.perSecond = 100_000;
  const rows = [];
  for (const [name, count, pack] of [
    ['one row a request', 3200, ''],
    ['`--pack`', 50_000, ' --pack'],
  ] as const) {
    rig.writeRows(
      'rows.jsonl',
      count,
      texts && ((at) => `${texts[at % texts.length]} ${Math.floor(at / texts.length) || ''}`),
    );
    rig.forget();
    Object.assign(service.totals, { answered: 0, tokens: 0, throttled: 0 });
    const { seconds } = await rig.classifyq(`label rows.jsonl -q one.json -o out.jsonl ${JEV}${pack}`);
    const { answered, tokens, throttled } = service.totals;
    rows.push([name, count, count / seconds, answered / seconds, tokens / seconds, tokens / count, throttled]);
  }
  printTable(['at the published limits', 'rows', 'rows/s', 'requests/s', 'tokens/s', 'tokens a row', '429s'], rows);
}

async function start(rig: Rig): Promise<void> {
  rig.writeRows('one.jsonl', 1);
  rig.writeRows('ten.jsonl', 10);
  await rig.classifyq('label ten.jsonl -q three.json -o answers.jsonl');
  const commands = [
    '--help',
    'body one.jsonl -q three.json',
    'check ten.jsonl -q three.json',
    'label ten.jsonl -q three.json --no-cache',
    'report answers.jsonl -q three.json',
    'models',
    'cache info',
  ];
  const plain =
    (...args: string[]) =>
    () =>
      rig.run(process.execPath, args);
  const results = await compare(21, {
    'node -e 0': plain('-e', '0'),
    ...Object.fromEntries(
      commands.map((command) => [command, plain(join(ROOT, 'bin/classifyq.js'), ...command.split(' '))]),
    ),
  });
  const bare = (results.get('node -e 0') as Measured).seconds;
  printTable(
    ['command', 'ms', 'against `node -e 0`'],
    [...results].map(([name, { seconds }]) => [`\`${name}\``, seconds * 1000, seconds / bare]),
  );
}

async function memory(rig: Rig): Promise<void> {
  const rows = [];
  for (const count of [100_000, 1_000_000]) {
    rig.writeRows('rows.jsonl', count);
    rig.forget();
    for (const name of ['bought', 'cached']) {
      const { peakMb, cpuMs } = await rig.classifyq(`label rows.jsonl -q three.json -o out.jsonl ${JEV}`);
      rows.push([count, name, peakMb, (cpuMs * 1000) / count]);
    }
  }
  printTable(['rows', 'answers', 'peak MB', 'CPU ms per 1,000 rows'], rows);
}

async function wide(rig: Rig): Promise<void> {
  const rows: (string | number)[][] = [];
  const add = async (name: string, count: number, run: Promise<Measured>): Promise<void> => {
    const { cpuMs, peakMb } = await run;
    rows.push([name, count, (cpuMs * 1000) / count, peakMb]);
  };
  const label = (input: string, rest: string): Promise<Measured> => rig.classifyq(`label ${input} ${JEV} -q ${rest}`);
  const many = 500_000;
  rig.writeRows('many.jsonl', many);
  rig.writeRows('many.csv', many);
  await add('`check`', many, rig.classifyq(`check many.jsonl -q one.json ${JEV}`));
  await add('`body`', many, rig.classifyq(`body many.jsonl -q one.json ${JEV}`));
  await add('`label --pack`', many, label('many.jsonl', 'one.json --pack -o answers.jsonl'));
  await add('cached, JSONL to JSONL', many, label('many.jsonl', 'one.json --pack -o answers.jsonl'));
  for (const format of ['csv', 'xlsx', 'parquet']) {
    await add(`cached, CSV to ${format}`, many, label('many.csv', `one.json --pack -o answers.${format}`));
    await add(
      `cached, ${format} to JSONL`,
      many,
      label(`answers.${format}`, 'one.json --pack --state-fields text -o again.jsonl'),
    );
  }
  await add('`report`', many, rig.classifyq('report answers.jsonl -q one.json'));
  await add('the library, from a generator', 100_000, rig.node(join(BENCH, 'library-run.mjs'), '100000', 'three.json'));

  rig.writeRows('long.jsonl', 10_000, (at) => madeUpText(at, 4400));
  await add('20 KB rows, 3 questions', 10_000, label('long.jsonl', 'three.json -o again.jsonl'));
  const numbered = <T>(count: number, make: (at: number) => T): Record<string, T> =>
    Object.fromEntries(Array.from({ length: count }, (_, at) => [`topic_${at}`, make(at)]));
  rig.writeQuestions(
    'fifty.json',
    numbered(50, (at) => ({ type: 'noul', instructions: `Is it about topic ${at}?` })),
  );
  rig.writeQuestions('options.json', { topic: { ...THREE.topic, criteria: numbered(255, () => null) } });
  await add('50 questions', 10_000, label('many.jsonl', 'fifty.json --limit 10000 -o again.jsonl'));
  await add('255 options', 10_000, label('many.jsonl', 'options.json --limit 10000 -o again.jsonl'));
  printTable(['run', 'rows', 'CPU ms per 1,000 rows', 'peak MB'], rows);
}

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}\n`);
for (const suite of [cpu, limit, start, memory, wide].filter(
  ({ name }) => positionals.length === 0 || positionals.includes(name),
)) {
  const rig = await Rig.open();
  rig.writeQuestions('one.json', ONE);
  rig.writeQuestions('three.json', THREE);
  await suite(rig).finally(() => rig.close());
}
