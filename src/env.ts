export type Env = Readonly<Record<string, string | undefined>>;

/** An empty variable is an unset one. */
export function variable(env: Env, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}
