import type { Command } from 'commander';
import { addReport } from './report.js';

/** Declares every command. Each loads its own code only when it runs. */
export function addCommands(program: Command): void {
  addReport(program);
}
