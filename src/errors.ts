/** The base of every error that classifyq raises on purpose. Its message says what happened and what to do. */
export class ClassifyqError extends Error {}

/** The command, the question file or the input cannot be used. Exit code 2. */
export class UsageError extends ClassifyqError {
  override readonly name: string = 'UsageError';
}

/** The run ended early: key refused, no credit, cost cap, service down, disk full. Exit code 4. */
export class StoppedError extends ClassifyqError {
  override readonly name: string = 'StoppedError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}
