import { type Command, Option } from 'commander';
import type { ListedModel, ModelsOptions } from '../providers/models.js';
import { printable } from '../text.js';
import { print, say } from './say.js';

interface Flags extends ModelsOptions {
  readonly json?: boolean;
}

export function addModels(program: Command): void {
  program
    .command('models')
    .summary('list the models that your keys can call')
    .description('List the ids that your keys can call, with prices on a terminal, and one id to a line in a pipe.')
    .addOption(
      new Option('--kind <kind>', 'what the model does').choices(['classify', 'chat', 'embedding']).default('classify'),
    )
    .option('--provider <prefix>', 'only this service, such as orq (default: each one whose key is set)')
    .option('--json', 'print ids and prices as JSON')
    .addHelpText('after', '\nExample:\n  classifyq models --kind chat')
    .action(run);
}

async function run(flags: Flags): Promise<void> {
  const listed = await (await import('../providers/models.js')).models(flags);
  if (flags.json) return print(JSON.stringify(listed, null, 2));
  if (listed.length === 0) return say(`Your keys can call no model of the kind ${flags.kind}.`);
  const width = Math.max(...listed.map(({ id }) => id.length));
  const lineOf = (model: ListedModel): string =>
    process.stdout.isTTY ? `${model.id.padEnd(width)}  ${priceOf(model)}` : model.id;
  await print(listed.map(lineOf).map(printable).join('\n'));
}

function priceOf({ input_price: input, output_price: output }: ListedModel): string {
  return input === null ? 'price unknown' : `$${input}${output ? ` in, $${output} out,` : ''} per million tokens`;
}
