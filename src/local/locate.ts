import { createHash } from 'node:crypto';
import { createReadStream, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import type { Dispatcher } from 'undici';
import { StoppedError, UsageError } from '../errors.js';
import { userCacheFolder } from '../run/cache-folder.js';
import { type Checkpoint, readCheckpoint } from './checkpoint.js';
import { MANIFEST } from './defaults.js';

export interface FetchOptions {
  /** Carries the downloads. */
  readonly dispatcher: () => Promise<Dispatcher>;
  /** Gets a line that shows how far the work is, and undefined when it is over. */
  readonly onProgress?: ((text: string | undefined) => void) | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface Located extends Checkpoint {
  /** A hub id, or a folder's full path. */
  readonly source: string;
  /** The hub's commit, or a digest of a folder's files. */
  readonly revision: string;
}

const HUB_ID = /^(\w[\w.-]*(?:\/\w[\w.-]*)?)(?:@(\w[\w.-]*))?$/;

/** Finds a pretrained model by its folder or its hub id, `OWNER/NAME[@REVISION]`. Only its first use needs the network. */
export async function locate(id: string, options: FetchOptions): Promise<Located> {
  if (isFolder(id)) {
    if (!existsSync(id))
      throw new UsageError(`There is no folder ${id}. To make a model, run classifyq train -o ${id}.`);
    const checkpoint = readCheckpoint(resolve(id));
    const paths = checkpoint.files.map((file) => join(id, file));
    return { ...checkpoint, source: checkpoint.folder, revision: await digestOf(paths) };
  }
  const [, repo, wanted = 'main'] = HUB_ID.exec(id) ?? [];
  if (!repo)
    throw new UsageError(`"${id}" is neither a folder nor a hub id. Write local:./FOLDER or local:OWNER/NAME.`);
  const revision = recordedRevision(repo, wanted) ?? (await fetchRevision(repo, wanted, options));
  return { ...readCheckpoint(snapshotFolder(repo, revision)), source: repo, revision };
}

export function isFolder(id: string): boolean {
  return id.startsWith('.') || isAbsolute(id) || (existsSync(id) && statSync(id).isDirectory());
}

export function isTrained(id: string): boolean {
  return existsSync(join(id, MANIFEST));
}

export async function digestOf(paths: readonly string[]): Promise<string> {
  const hash = createHash('sha256');
  for (const path of paths) for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
  return hash.digest('hex').slice(0, 40);
}

export function snapshotFolder(repo: string, revision: string): string {
  return join(repoFolder(repo), 'snapshots', revision);
}

async function fetchRevision(repo: string, wanted: string, options: FetchOptions): Promise<string> {
  if (/^(?:1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE ?? '')) {
    throw new StoppedError(`${repo} is not in ${repoFolder(repo)}, and HF_HUB_OFFLINE is set. Run once without it.`);
  }
  const { download } = await import('./download.js');
  const revision = await download(repo, wanted, options);
  mkdirSync(dirname(refPath(repo, wanted)), { recursive: true });
  for (const name of [revision, wanted]) writeFileSync(refPath(repo, name), revision);
  return revision;
}

function recordedRevision(repo: string, wanted: string): string | undefined {
  const path = refPath(repo, wanted);
  const revision = existsSync(path) ? readFileSync(path, 'utf8') : '';
  return revision && existsSync(snapshotFolder(repo, revision)) ? revision : undefined;
}

/** Written last, and under our own name: another tool's ref does not say that the files which we need are there. */
function refPath(repo: string, wanted: string): string {
  return join(repoFolder(repo), 'refs', `classifyq-${wanted}`);
}

function repoFolder(repo: string): string {
  const { HF_HUB_CACHE, HF_HOME } = process.env;
  const cache = HF_HUB_CACHE || (HF_HOME ? join(HF_HOME, 'hub') : join(userCacheFolder(), 'models'));
  return join(cache, `models--${repo.replace('/', '--')}`);
}
