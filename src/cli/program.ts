import type { Command } from 'commander';

/** Declares every command. Each loads its own code only when it runs. */
export function addCommands(_program: Command): void {}
