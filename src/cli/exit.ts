import { CommanderError } from 'commander';
import { codeOf, messageOf, UsageError } from '../errors.js';
import { say } from './say.js';

export const EXIT = { ok: 0, gate: 1, usage: 2, failedRows: 3, stopped: 4, SIGINT: 130, SIGTERM: 143 } as const;

/** Reports an error that ended a command, and gives the exit code for it. */
export function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  if (codeOf(error) === 'EPIPE') return EXIT.ok;
  say(`error: ${messageOf(error)}`);
  return error instanceof UsageError ? EXIT.usage : EXIT.stopped;
}
