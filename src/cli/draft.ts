import { existsSync, writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { UsageError } from '../errors.js';
import { findingLines } from './check.js';
import { notifier, print, say } from './say.js';

interface Flags {
  readonly model?: string;
  readonly rows?: string;
  readonly output?: string;
}

export function addDraft(program: Command): void {
  program
    .command('draft')
    .summary('have a chat model write a question file')
    .description(
      'Have a chat model write a question file from a description. It costs one request, or two if the draft needs repair.',
    )
    .argument('<description>', 'what to judge, in your own words')
    .option('--rows <file>', 'rows whose column names, and nothing else, are sent')
    .option('-m, --model <id>', "chat:MODEL, or one of Orq's chat models (default: gpt-5.6-luna)")
    .option('-o, --output <file>', 'a new file (default: standard output)')
    .addHelpText(
      'after',
      '\nExample:\n  classifyq draft "the reply is polite and never asks for a card number" --rows chats.jsonl -o chats.yaml',
    )
    .action(run);
}

async function run(description: string, { model, rows, output }: Flags): Promise<void> {
  if (output !== undefined) await checkIsNew(output);
  const { draft } = await import('../questions/draft.js');
  const fields = rows === undefined ? undefined : await fieldsOf(rows);
  const { yaml, findings, cannotJudge } = await draft(description, { model, fields, onNotice: notifier({}) });
  if (output) writeFileSync(output, yaml, { flag: 'wx' });
  else await print(yaml.trimEnd());
  for (const finding of findings) say(findingLines(output ?? 'draft', finding).join('\n'));
  for (const { what, alternative } of cannotJudge) say(`A classifier cannot judge: ${what}\n  Instead: ${alternative}`);
  if (output) say(`Wrote ${output}. Try it with: classifyq label ${rows ?? 'ROWS'} -q ${output} --sample 5`);
}

async function checkIsNew(path: string): Promise<void> {
  if (existsSync(path)) throw new UsageError(`${path} exists, and a draft never overwrites a file. Name another.`);
  const { targetOf } = await import('../rows/output/target.js');
  if (targetOf(path).kind === 'stdout') throw new UsageError('For standard output, leave out -o.');
}

async function fieldsOf(path: string): Promise<string[]> {
  const [{ readRows }, { isObject }] = await Promise.all([import('../rows/read.js'), import('../rows/exact-json.js')]);
  const source = await readRows([path], { limit: 100 });
  const names = new Set(source.columns);
  for await (const rows of source.batches()) {
    for (const { value } of rows) for (const name of isObject(value) ? Object.keys(value) : []) names.add(name);
  }
  return [...names];
}
