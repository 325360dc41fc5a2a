import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { downloadFile, HUB_URL, HubApiError, listFiles, modelInfo } from '@huggingface/hub';
import { fetch as undiciFetch } from 'undici';
import { ClassifyqError, messageOf, StoppedError, UsageError } from '../errors.js';
import { CONFIG, type Config, filesToUse, readJson } from './checkpoint.js';
import { type FetchOptions, snapshotFolder } from './locate.js';

const BAR_WIDTH = 20;
const INCOMPLETE = '.incomplete';
/** How long the hub may stay silent. */
const PATIENCE_SECONDS = 60;

/** Fetches the files of a model that are missing, and gives the commit that they are from. */
export async function download(repo: string, wanted: string, options: FetchOptions): Promise<string> {
  const { signal, onProgress } = options;
  const patienceMs = 1000 * (Number(process.env.HF_HUB_DOWNLOAD_TIMEOUT) || PATIENCE_SECONDS);
  const dispatcher = (await options.dispatcher()).compose(
    (dispatch) => (call, handler) =>
      dispatch({ ...call, headersTimeout: patienceMs, bodyTimeout: patienceMs }, handler),
  );
  // On Node 20, fetch throws on a signal whose limit on listeners has been lifted, so it gets one of its own.
  const ownSignal = signal && AbortSignal.any([signal]);
  const hub = {
    hubUrl: process.env.HF_ENDPOINT?.replace(/\/+$/, '') || HUB_URL,
    accessToken: process.env.HF_TOKEN || undefined,
    fetch: ((url: string, init: object) =>
      undiciFetch(url, { ...init, dispatcher, signal: ownSignal })) as unknown as typeof fetch,
  };
  try {
    onProgress?.(`Downloading ${repo}`);
    const { sha: revision } = await modelInfo({ ...hub, name: repo, revision: wanted, additionalFields: ['sha'] });
    if (!/^[0-9a-f]{40}$/.test(revision)) throw new Error('the hub named no commit');
    const folder = snapshotFolder(repo, revision);
    const sizes = new Map<string, number>();
    for await (const { path, size } of listFiles({ ...hub, repo, revision, recursive: true })) sizes.set(path, size);

    const fetchAll = async (paths: readonly string[]): Promise<void> => {
      const missing = paths.filter((path) => !existsSync(join(folder, path)));
      const total = missing.reduce((sum, path) => sum + (sizes.get(path) ?? 0), 0);
      let done = 0;
      for (const path of missing) {
        // The listing gave the size. Left to ask for it, the library demands an ETag, which not every mirror sends.
        const size = sizes.get(path);
        const url = `${hub.hubUrl}/${repo}/resolve/${revision}/${path}`;
        const blob = size && (await downloadFile({ ...hub, repo, path, downloadInfo: { size, url, etag: '' } }));
        if (!blob) throw new UsageError(`${repo} is not a model that can be run: it has no ${path}.`);
        await save(blob, join(folder, path), (bytes) =>
          onProgress?.(`Downloading ${repo} ${bar((done += bytes), total)}`),
        );
      }
    };
    await fetchAll([CONFIG]);
    await fetchAll(filesToUse(repo, readJson<Config>(folder, CONFIG) as Config, (path) => sizes.has(path)));
    return revision;
  } catch (error) {
    signal?.throwIfAborted();
    throw explain(repo, error);
  } finally {
    onProgress?.(undefined);
  }
}

/** A file takes its name only when it is whole, so neither an interruption nor a second run can leave half of one. */
async function save(blob: Blob, path: string, onBytes: (count: number) => void): Promise<void> {
  const partial = `${path}.${crypto.randomUUID()}${INCOMPLETE}`;
  await mkdir(dirname(path), { recursive: true });
  async function* counted(): AsyncIterable<Uint8Array> {
    let size = 0;
    for await (const chunk of blob.stream() as AsyncIterable<Uint8Array>) {
      size += chunk.length;
      onBytes(chunk.length);
      yield chunk;
    }
    if (size !== blob.size) throw new Error(`${size} bytes arrived in place of ${blob.size}`);
  }
  try {
    await pipeline(counted, createWriteStream(partial));
    await rename(partial, path).catch((error: unknown) => {
      // Another run finished first, and cleared up.
      if (!existsSync(path)) throw error;
    });
  } finally {
    await rm(partial, { force: true });
  }
  await removeIncomplete(path);
}

/** What killed runs left of a file that is now whole. */
async function removeIncomplete(path: string): Promise<void> {
  const names = await readdir(dirname(path));
  const left = names.filter((name) => name.startsWith(`${basename(path)}.`) && name.endsWith(INCOMPLETE));
  await Promise.allSettled(left.map((name) => rm(join(dirname(path), name))));
}

function bar(done: number, total: number): string {
  const filled = '█'.repeat(Math.min(BAR_WIDTH, Math.round((BAR_WIDTH * done) / Math.max(1, total))));
  return `${filled.padEnd(BAR_WIDTH, '░')} ${Math.round(done / 1e6)} of ${Math.round(total / 1e6)} MB`;
}

function explain(repo: string, error: unknown): ClassifyqError {
  if (error instanceof ClassifyqError) return error;
  if (error instanceof HubApiError && [401, 403, 404].includes(error.statusCode)) {
    return new StoppedError(
      `The hub does not give out ${repo} (HTTP ${error.statusCode}). Check the name, and set HF_TOKEN for a private model. For a folder, write local:./FOLDER.`,
    );
  }
  const reason = messageOf((error as Error).cause ?? error);
  return new StoppedError(
    `Could not download ${repo}: ${reason}. Run the command again, or set HTTPS_PROXY or HF_ENDPOINT if the hub is out of reach.`,
  );
}
