import type { LabelOptions, SendOptions } from '../options.js';

export interface WorkerOptions extends SendOptions, Pick<LabelOptions, 'env' | 'onNotice' | 'onDownload'> {
  /** A `redis://` or `rediss://` URL. */
  queue: string;
  /** The local models to serve, such as `local`. Hosted ones are served for every service that has a key. */
  models?: readonly string[] | undefined;
  /** Takes no more jobs, and finishes those it holds. */
  signal?: AbortSignal | undefined;
}

/** Answers the requests of a queue's runs, and resolves when it has been told to stop and is done. */
export async function worker(options: WorkerOptions): Promise<void> {
  await (await import('./worker.js')).serve(options);
}
