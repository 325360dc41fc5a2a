import { UsageError } from '../errors.js';
import type { Notify } from '../run/options.js';
import { printable } from '../text.js';

export interface Voice {
  readonly quiet?: boolean;
  readonly verbose?: boolean;
}

/** Writes lines to standard error, which carries everything but a command's result. */
export function say(text: string): void {
  process.stderr.write(`${printableLines(text)}\n`);
}

/** Writes lines of a command's result, and resolves once the system has them. */
export function print(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(`${process.stdout.isTTY ? printableLines(text) : text}\n`, (error) =>
      error ? reject(error) : resolve(),
    );
  });
}

export function notifier({ quiet, verbose }: Voice): Notify {
  if (quiet && verbose) throw new UsageError('--quiet and --verbose contradict each other. Keep one of the two.');
  return (message, level) => {
    if (level === 'warning') say(`warning: ${message}`);
    else if (level === 'info' ? !quiet : verbose) say(message);
  };
}

function printableLines(text: string): string {
  return text.split('\n').map(printable).join('\n');
}
