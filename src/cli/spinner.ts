import type { Options, Ora } from 'ora';

/** A spinner on standard error, or nothing where that is no terminal. */
export async function openSpinner(options: Options = {}): Promise<Ora | undefined> {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return undefined;
  const { default: ora } = await import('ora');
  // Standard input may hold the rows, and a killed run must not leave the cursor hidden.
  return ora({ discardStdin: false, hideCursor: false, isEnabled: true, ...options });
}
