import { printable } from '../text.js';

/** Writes lines to standard error, which carries everything but a command's result. */
export function say(text: string): void {
  process.stderr.write(`${text.split('\n').map(printable).join('\n')}\n`);
}
