import type { Command } from 'commander';
import { UsageError } from '../errors.js';
import type { RequestBody } from '../run/dry/body.js';
import { addRowFlags, openRows, type RowFlags } from './flags.js';
import { notifier, print } from './say.js';

interface Flags extends RowFlags {
  readonly curl?: boolean;
}

export function addBody(program: Command): void {
  const command = program
    .command('body')
    .summary('print the requests that label would send')
    .description(
      "Print each row's requests, one to a line, byte for byte as label sends them. With no rows, print one for a sample. It needs no key or network.",
    )
    .argument('[files...]', 'the rows; none, or -, reads standard input')
    .option('--curl', 'print curl commands, with the key as the name of its variable');
  addRowFlags(command)
    .addHelpText('after', '\nExample:\n  classifyq body tickets.csv -q questions.yaml --limit 1 --curl')
    .action(run);
}

async function run(files: string[], flags: Flags): Promise<void> {
  const [{ loadQuestions }, { body }] = await Promise.all([
    import('../questions/load.js'),
    import('../run/dry/body.js'),
  ]);
  const questions = await loadQuestions(flags.questions);
  const hasNoRows = files.length === 0 && flags.state === undefined && process.stdin.isTTY;
  for await (const request of body(hasNoRows ? [] : await openRows(files, flags), questions, {
    ...flags,
    onNotice: notifier({}),
  })) {
    await print(flags.curl ? curlOf(request) : request.body);
  }
}

function curlOf({ body, url, keyVariable }: RequestBody): string {
  if (url === null) throw new UsageError('A local model is not reached over HTTP, so --curl has no command for it.');
  const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
  const authorization = keyVariable ? ` -H "Authorization: Bearer $${keyVariable}"` : '';
  return `curl -sS ${quoted(url)}${authorization} -H 'Content-Type: application/json' --data-raw ${quoted(body)}`;
}
