import { execFile } from 'node:child_process';
import { chmodSync, linkSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { BIN, parseLines } from '../helpers/cli.js';
import { noul, refusal } from '../helpers/fake-service.js';
import { setUp, THREE_QUESTIONS, textRows, until } from '../helpers/setup.js';
import { rowsOf } from './helpers.js';

const OURS = 'urgent_label,urgent_probability,urgent_skipped,row_index,model,error_kind,error_message';
const TABLES = ['csv', 'tsv', 'xlsx', 'parquet'];

describe('tables', () => {
  test.each(TABLES)('%s has every field, however late, and then our columns', async (format) => {
    const rows = [...Array.from({ length: 5000 }, () => ({ text: 'same' })), { late: { a: [1] }, text: 'last' }];
    const { work, service, label } = await setUp(rows);
    service.answer = () => noul(0.25);
    expect((await label(`-o file.${format}`)).code).toBe(0);
    expect((await work.run(`label -q q.yaml -o pipe.${format}`, work.read('rows.jsonl'))).code).toBe(0);
    for (const name of ['file', 'pipe']) {
      const back = await rowsOf(work.path(`${name}.${format}`));
      const last = back.at(-1)?.value as object;
      expect(back).toHaveLength(5001);
      expect(Object.keys(last).join()).toBe(`text,late,${OURS}`);
      expect(Object.values(last).slice(0, 4).join()).toBe('last,{"a":[1]},false,0.75');
    }
  });

  test('numbers and keys come through exactly, on the wire and in the output', async () => {
    const { work, service, label } = await setUp();
    const row = '{"10":1234567890123456789,"2":1.10,"__proto__":"007","text":"a\u2028b 😀"}';
    work.write('rows.jsonl', `${row}\n`);
    expect((await label()).stdout).toContain(`"row":${row},`);
    expect(service.calls[0]?.text).toContain(`"state":${row}`);
    expect((await label('--format csv')).stdout).toMatch(
      /^10,2,__proto__,text,urgent_label.*\n1234567890123456789,1\.10,007,a\u2028b 😀,/,
    );
  });

  test('our column takes a suffix where the input has its name', async () => {
    const { label } = await setUp([{ Model: 'mine', urgent_label: 'x' }]);
    const [header, row] = (await label('--format csv')).stdout.split('\n');
    expect(header).toBe(`Model,urgent_label,${OURS.replace(/label|model/g, '$&_classifyq')}`);
    expect(row).toMatch(/^mine,x,/);
  });

  test('a cell that a spreadsheet would run is escaped in CSV, and is text in xlsx', async () => {
    const texts = ['=1+1', '@SUM(A1)', '-2+3', '-5', '+1.5e3'];
    const { work, label } = await setUp(texts.map((text) => ({ text })));
    const firstCells = async (flags: string) => {
      await label(`-o ${flags}`);
      return (await rowsOf(work.path(flags.split(' ')[0] ?? ''))).map(({ value }: any) => value.text);
    };
    expect(await firstCells('a.csv')).toEqual(["'=1+1", "'@SUM(A1)", "'-2+3", '-5', '+1.5e3']);
    expect(await firstCells('b.csv --no-escape-formulas')).toEqual(texts);
    expect(await firstCells('c.xlsx')).toEqual(texts);
  });

  test("Excel's CSV keeps its semicolons, and is marked as UTF-8", async () => {
    const { work } = await setUp();
    work.write('in.csv', Buffer.from('id;text\r\n1;Caf\xe9\r\n', 'latin1'));
    await work.run('label in.csv -q q.yaml --encoding windows-1252 -o out.csv');
    expect(work.read('out.csv')).toMatch(/^\ufeffid;text;urgent_label;.*\r\n1;Café;/);
  });

  test('a broken line is a row with its text, and the rest is labelled', async () => {
    const { work, service, label } = await setUp();
    work.write('rows.jsonl', '{"text":"a"}\n{oops\n{"text":"b"}\n');
    const { code, stdout } = await label('--format csv');
    expect([code, service.calls.length]).toEqual([3, 2]);
    expect(stdout.split('\n')[2]).toMatch(/,input,.*line 2: .*Its text: \{oops/);
  });

  test.each(['jsonl', ...TABLES])('an empty input gives a %s with no rows', async (format) => {
    const { work, label } = await setUp([]);
    expect((await label(`-o out.${format}`)).code).toBe(0);
    expect(await rowsOf(work.path(`out.${format}`))).toEqual([]);
  });
});

describe('refused before any request', () => {
  test.each([
    ['-o rows.jsonl', 'is also an input'],
    ['-o same.jsonl', 'is also an input'],
    ['-o absent/out.csv', 'Cannot write absent/out.csv: no such file or directory'],
    ['-o .', 'it is a folder'],
    ['-o out.pdf', 'Cannot write .pdf files'],
    ['-o out.jsonl --retry-file out.jsonl', 'both the output and the retry-later file'],
    ['--retry-file rows.jsonl', 'is not a retry-later file'],
    ['-o out.xlsx', 'row 2 has a cell of over 32,767 characters'],
    ['--no-escape-formulas', 'only for CSV and TSV'],
  ])('%s', async (flags, message) => {
    const { work, service, label } = await setUp([{ text: 'a' }, { text: 'b'.repeat(32_768) }]);
    linkSync(work.path('rows.jsonl'), work.path('same.jsonl'));
    const { code, stderr } = await label(`${flags} --no-cache`);
    expect(stderr).toContain(message);
    expect([code, service.calls.length]).toEqual([2, 0]);
    expect(readdirSync(work.dir).sort()).toEqual(['q.yaml', 'rows.jsonl', 'same.jsonl']);
  });

  test('more rows than a sheet holds', async () => {
    const { work, service } = await setUp();
    work.write('many.txt', 'x\n'.repeat(1_048_576));
    const { code, stderr } = await work.run('label many.txt -q q.yaml -o out.xlsx');
    expect(stderr).toContain('over 1,048,575 rows');
    expect([code, service.calls.length]).toEqual([2, 0]);
  });
});

describe('an unfinished run', () => {
  test('grows under another name, keeps a second run out, and harms nothing when it is killed', async () => {
    const { work, service, label } = await setUp();
    service.reply = ({ text }) => (text.includes('row 1') ? refusal(422, 'No') : undefined);
    await label('-o out.jsonl');
    const before = [work.read('out.jsonl'), work.read('out.retry.jsonl')];

    const { child, finished } = work.start(['label', '-q', 'q.yaml', '-o', 'out.jsonl']);
    child.stdin.write('{"text":"new"}\n');
    await until(() => work.has('out.partial.jsonl') && work.read('out.partial.jsonl').includes('"new"'));
    const second = await label('-o out.jsonl');
    expect([second.code, second.stderr]).toEqual([2, expect.stringContaining('Another run is writing out.jsonl')]);
    expect(work.read('out.partial.jsonl')).toContain('"new"');
    child.kill('SIGKILL');
    await finished;
    expect([work.read('out.jsonl'), work.read('out.retry.jsonl')]).toEqual(before);

    service.reply = () => undefined;
    expect((await label('-o out.jsonl')).code).toBe(0);
    expect(readdirSync(work.dir).sort()).toEqual(['cache', 'out.jsonl', 'q.yaml', 'rows.jsonl']);
  });

  test.skipIf(process.platform === 'win32').each(['-o out.jsonl', '-o out.xlsx', '-o out.parquet', '> piped.jsonl'])(
    'is exit 4 when there is no room for %s',
    async (target) => {
      const { work } = await setUp(textRows(600));
      const command = `ulimit -f 4; "$0" "$1" label rows.jsonl -q q.yaml --no-cache ${target}`;
      const options = { cwd: work.dir, env: work.env };
      const failure = await promisify(execFile)('sh', ['-c', command, process.execPath, BIN], options).catch(
        (error) => error,
      );
      expect([failure.code, failure.stderr]).toEqual([4, expect.stringMatching(/Cannot write .*: file too large/)]);
      expect(readdirSync(work.dir).filter((name) => /^out\.\w+$|^\./.test(name))).toEqual([]);
    },
  );

  test('ends quietly and stops asking when its reader leaves', async () => {
    const { work, service } = await setUp(textRows(20_000));
    service.latencyMs = 5;
    const { child, finished } = work.start(['label', 'rows.jsonl', '-q', 'q.yaml', '--quiet', '-c', '4']);
    child.stdout.once('data', () => child.stdout.destroy());
    expect(await finished).toMatchObject({ code: 0, stderr: '' });
    expect(service.calls.length).toBeLessThan(2000);
  });
});

test('an output that is a link stays one, and a private one stays private', async () => {
  const { work, label } = await setUp();
  chmodSync(work.path(work.write('real.jsonl', 'old')), 0o600);
  symlinkSync('real.jsonl', work.path('link.jsonl'));
  await label('-o link.jsonl');
  expect(lstatSync(work.path('link.jsonl')).isSymbolicLink()).toBe(true);
  expect(statSync(work.path('real.jsonl')).mode & 0o777).toBe(0o600);
  expect(parseLines(work.read('real.jsonl'))).toHaveLength(3);
});

test.each([
  ['CSV', 'id;text\n1;Hi\n', { id: '1', text: 'Hi' }],
  ['JSONL', '{"text":"Hi"}\n', { text: 'Hi' }],
  ['a JSON array', '[\n{"text":"Hi"},\n', { text: 'Hi' }],
])('%s in a pipe is labelled while the pipe is open', async (_, start, row) => {
  const { work } = await setUp();
  const { child } = work.start(['label', '-q', 'q.yaml']);
  child.stdin.write(start);
  const line = await new Promise<string>((done) => child.stdout.once('data', done));
  expect(JSON.parse(line).row).toEqual(row);
});

describe('the table for a terminal', () => {
  test('shows the probabilities of few rows', async () => {
    const { label } = await setUp([{ id: 1, text: 'Where is\nmy parcel?' }], THREE_QUESTIONS);
    const { stdout } = await label('--format table');
    expect(stdout).toMatch(/^0 {2}Where is my parcel\?\n {3}urgent {2}(true|false) \d+% {2}\((true|false) \d+%\)\n/);
    expect(stdout).toMatch(/tone {4}(rude|neutral|warm) 80% {2}\([a-z]+ 20%, [a-z]+ 0%\)/);
  });

  test('has a line for each of many rows, in columns, with no control character', async () => {
    const texts = ['\u001b[2J\u009b\u202e', '東京'.repeat(100), ...textRows(9).map(({ text }) => text)];
    const { label } = await setUp(
      texts.map((text) => ({ text })),
      THREE_QUESTIONS,
    );
    const lines = (await label('--format table')).stdout.trimEnd().split('\n');
    expect(lines[0]).toMatch(/^ # {2}row +urgent +topic +tone$/);
    expect(lines[1]).toContain('\\u001b[2J\\u009b\\u202e');
    expect(lines.slice(1).map((line) => line.replace(/[東京]/g, '..').length)).toEqual(texts.map(() => 120));
  });
});
