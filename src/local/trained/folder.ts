import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { access, constants, mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { StoppedError, UsageError } from '../../errors.js';
import { causeOf } from '../../rows/file-errors.js';
import { readJson } from '../checkpoint.js';
import { MANIFEST } from '../defaults.js';
import { columnCount } from './features.js';
import type { Head } from './head.js';

/** Raise it with any change to the files, or to how a row becomes features. */
const FORMAT = 1;
/** For each question in turn: its terms, their rarities and its weights, four bytes each, little-endian. */
const WEIGHTS = 'weights.bin';

const count = z.int().check(z.nonnegative());
const manifestSchema = z.object({
  encoder: z.object({ source: z.string(), revision: z.string(), width: count }),
  questions: z.array(
    z.object({
      key: z.string(),
      fingerprint: z.string(),
      fields: z.array(z.string()),
      labels: count,
      terms: count,
    }),
  ),
});

type Manifest = z.infer<typeof manifestSchema>;

export interface Trained {
  readonly encoder: Manifest['encoder'];
  readonly heads: readonly Head[];
}

/** Refuses a folder that holds something else or cannot be written, so that no training is wasted. */
export async function checkWritable(folder: string): Promise<void> {
  if (folder === '') throw new UsageError("The model's folder has an empty name. Name a new folder.");
  let existing = resolve(folder);
  while (!existsSync(existing)) existing = dirname(existing);
  const names = await access(existing, constants.W_OK)
    .then(() => readdir(existing))
    .catch((error: unknown) => {
      throw new UsageError(`Cannot write the model to ${folder}: ${causeOf(error)}. Name another folder.`);
    });
  if (existsSync(folder) && !names.includes(MANIFEST) && names.some((name) => !name.startsWith('.'))) {
    throw new UsageError(`${folder} holds other files. Name a new folder, or one that classifyq train wrote.`);
  }
}

/** An older model stays whole until both new files are on disk. */
export async function writeTrained(folder: string, { encoder, heads }: Trained): Promise<void> {
  const arrays = heads.flatMap(({ terms, rarities, weights }) => [terms, rarities, weights]);
  const bytes = Buffer.concat(arrays.map((each) => new Uint8Array(each.buffer, each.byteOffset, each.byteLength)));
  const questions = heads.map(({ key, fingerprint, fields, labelCount, terms }) => ({
    key,
    fingerprint,
    fields: [...fields],
    labels: labelCount,
    terms: terms.length,
  }));
  const manifest = { format: FORMAT, digest: digestOf({ encoder, questions }, bytes), encoder, questions };
  const files = Object.entries({ [MANIFEST]: `${JSON.stringify(manifest, null, 2)}\n`, [WEIGHTS]: bytes });
  const suffix = randomUUID();
  const partial = (name: string): string => join(folder, `.${name}.${suffix}`);
  try {
    await mkdir(folder, { recursive: true });
    for (const [name, content] of files) await writeFile(partial(name), content);
    for (const [name] of files) await rename(partial(name), join(folder, name));
  } catch (error) {
    await Promise.allSettled(files.map(([name]) => rm(partial(name))));
    throw new StoppedError(`Cannot write the model to ${folder}: ${causeOf(error)}.`);
  }
}

export async function readTrained(folder: string): Promise<Trained & { readonly digest: string }> {
  const written = readJson<{ format?: unknown; digest?: unknown } | null>(folder, MANIFEST);
  if (typeof written?.format === 'number' && written.format !== FORMAT) {
    throw new UsageError(
      `${folder} is in format ${written.format}, and this classifyq reads format ${FORMAT}. Run classifyq train again.`,
    );
  }
  const damaged = (reason: string): never => {
    throw new UsageError(`${folder} is damaged: ${reason}. Copy it again, or run classifyq train again.`);
  };
  const manifest = manifestSchema.safeParse(written).data ?? damaged(`${MANIFEST} is not as it was written`);
  const bytes = await readFile(join(folder, WEIGHTS)).catch((error: unknown) =>
    damaged(`${WEIGHTS}: ${causeOf(error)}`),
  );
  const digest = digestOf(manifest, bytes);
  if (digest !== written?.digest) damaged(`${WEIGHTS} and ${MANIFEST} do not match`);

  let end = 0;
  const take = (numbers: number): ArrayBuffer => new Uint8Array(bytes.subarray(end, (end += 4 * numbers))).buffer;
  const heads = manifest.questions.map(({ labels, terms, ...rest }) => ({
    ...rest,
    labelCount: labels,
    terms: new Uint32Array(take(terms)),
    rarities: new Float32Array(take(terms + 1)),
    weights: new Float32Array(take(labels * columnCount(manifest.encoder.width, terms))),
  }));
  if (end !== bytes.length) damaged(`${WEIGHTS} has the wrong size`);
  return { encoder: manifest.encoder, heads, digest };
}

function digestOf(manifest: Manifest, weights: Uint8Array): string {
  return createHash('sha256').update(JSON.stringify(manifest)).update(weights).digest('hex');
}
