import type { Command } from 'commander';
import type { CacheInfo, UpkeepOptions } from '../run/cache/upkeep.js';
import { plural } from '../text.js';
import { print } from './say.js';

const upkeep = (): Promise<typeof import('../run/cache/upkeep.js')> => import('../run/cache/upkeep.js');

export function addCache(program: Command): void {
  const cache = program
    .command('cache')
    .summary('look after the answer cache')
    .description('Look after the cache of paid answers. A removed answer is bought again when it is next needed.')
    .addHelpText('after', '\nExample:\n  classifyq cache prune --older-than 90d');
  const add = (name: string, description: string): Command =>
    cache
      .command(name)
      .description(description)
      .option('--cache-dir <folder>', "(default: CLASSIFYQ_CACHE_DIR, else the user's cache folder)");

  add('info', 'show where it is and what it holds')
    .option('--json', 'print it as JSON')
    .action(async (flags: UpkeepOptions & { json?: boolean }) => {
      const info = await (await upkeep()).cacheInfo(flags);
      await print(flags.json ? JSON.stringify(info, null, 2) : describe(info));
    });
  add('prune', 'remove answers that --refresh has replaced')
    .option('--older-than <age>', 'also remove answers older than an age such as 90d')
    .action(async (flags: UpkeepOptions) =>
      print(`Removed ${plural(await (await upkeep()).pruneCache(flags), 'answer')}.`),
    );
  add('clear', 'remove every answer').action(async (flags: UpkeepOptions) =>
    print(`Removed ${plural(await (await upkeep()).clearCache(flags), 'answer')}.`),
  );
}

function describe({ path, format, bytes, answers, models }: CacheInfo): string {
  const lines = models.map(({ model, version, answers: count, oldest, newest }) => {
    const dates = [...new Set([oldest.slice(0, 10), newest.slice(0, 10)])].join(' to ');
    return `  ${model}${version === model ? '' : ` (${version})`}: ${plural(count, 'answer')}, ${dates}`;
  });
  return [path, `${plural(answers, 'answer')}, ${(bytes / 2 ** 20).toFixed(1)} MB, format ${format}`, ...lines].join(
    '\n',
  );
}
