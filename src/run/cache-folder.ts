import envPaths from 'env-paths';

/** The user's own cache folder for classifyq, whatever `--cache-dir` says. */
export function userCacheFolder(): string {
  return envPaths('classifyq', { suffix: '' }).cache;
}
