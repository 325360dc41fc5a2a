import { setImmediate } from 'node:timers/promises';
import { UsageError } from '../../errors.js';
import { Http } from '../../providers/http.js';
import type { QuestionSet } from '../../questions/question.js';
import { toWire } from '../../questions/wire.js';
import { calibrationError } from '../../report/metrics/calibration.js';
import { type CutOff, checkTargetAccuracy, type Kept, keptAt, lowestCutOff } from '../../report/metrics/cut-off.js';
import { accuracyInterval, type Interval } from '../../report/metrics/significance.js';
import { type Rows, toSource } from '../../run/intake.js';
import type { Notify } from '../../run/options.js';
import { unlessAborted } from '../../run/sleep.js';
import { grouped, percent } from '../../text.js';
import { DEFAULT_ENCODER } from '../defaults.js';
import { type FetchOptions, isTrained, type Located, locate } from '../locate.js';
import { Pool } from '../pool.js';
import { wordingOf } from '../zero-shot/statements.js';
import { type Lesson, readLessons } from './examples.js';
import { columnCount, featureMaker, TermCounter } from './features.js';
import { type Fitted, fit } from './fit.js';
import { checkWritable, writeTrained } from './folder.js';
import { fingerprintOf, type Head } from './head.js';

export interface TrainOptions {
  /** The folder to write. A model that is already there is replaced. */
  output: string;
  /** The only fields that the model may read. */
  stateFields?: readonly string[] | undefined;
  /** A sentence encoder's hub id or folder. @default 'sentence-transformers/all-MiniLM-L6-v2' */
  encoder?: string | undefined;
  /** The accuracy wanted of the answers that are not escalated. @default 0.95 */
  targetAccuracy?: number | undefined;
  /** Receives what the CLI prints on standard error. */
  onNotice?: Notify | undefined;
  /** Gets a line that shows how far the work is, and undefined when it is over. */
  onProgress?: ((text: string | undefined) => void) | undefined;
  /** Ends the training with the signal's reason, and writes nothing. */
  signal?: AbortSignal | undefined;
}

/** How a question did on examples that were held out. */
export interface TrainedQuestion {
  /** What it reads of a row. */
  fields: readonly string[];
  examples: number;
  accuracy: number | null;
  accuracy_interval: Interval;
  ece: number | null;
  /** Its `threshold` is the `--below` for the target accuracy. */
  cut_off: CutOff;
  /** What stays with the local model at some values of `--below`. */
  kept: Kept[];
}

export interface Training {
  encoder: string;
  questions: Record<string, TrainedQuestion>;
}

const SHOWN_CUT_OFFS = [0.5, 0.7, 0.8, 0.9, 0.95, 0.99];
const PAUSE_EVERY_MS = 50;

/** Fits a local model to the rows' gold fields, and writes it to a folder that `local:./FOLDER` reads. */
export async function train(rows: Rows, set: QuestionSet, options: TrainOptions): Promise<Training> {
  const { output, stateFields, targetAccuracy = 0.95, onNotice, onProgress, signal } = options;
  checkTargetAccuracy(targetAccuracy);
  await checkWritable(output);
  const reading = readLessons(set, toSource(rows).batches(), {
    stateFields,
    signal,
    warn: (text) => onNotice?.(text, 'warning'),
  });
  const lessons = await (signal ? unlessAborted(signal, reading) : reading);
  const http = new Http(process.env);
  try {
    const encoder = await findEncoder(options.encoder, { dispatcher: () => http.dispatcher(), onProgress, signal });
    const texts = lessons.flatMap((lesson) => [...lesson.examples, ...labelExamples(lesson)].map(({ text }) => text));
    const embeddings = await embed([...new Set(texts)], encoder, options);
    const width = encoder.config.hidden_size;
    const learnt = [];
    for (const lesson of lessons) learnt.push(await learn(lesson, { embeddings, width }, options));
    signal?.throwIfAborted();
    const { source, revision } = encoder;
    await writeTrained(output, { encoder: { source, revision, width }, heads: learnt.map(({ head }) => head) });
    return {
      encoder: source,
      questions: Object.fromEntries(
        learnt.map(({ head, heldOut }) => [head.key, figuresOf(head, heldOut, targetAccuracy)]),
      ),
    };
  } finally {
    onProgress?.(undefined);
    await http.close();
  }
}

async function findEncoder(id: string = DEFAULT_ENCODER, options: FetchOptions): Promise<Located> {
  const encoder = isTrained(id) ? undefined : await locate(id, options);
  if (encoder && encoder.entailment === undefined) return encoder;
  const kind = encoder ? 'an entailment model' : 'a model that classifyq train wrote';
  throw new UsageError(`${id} is ${kind}. --encoder takes a sentence encoder, such as ${DEFAULT_ENCODER}.`);
}

/** A choice's labels, as worded in the question, count as one more example each. */
function labelExamples({ question }: Lesson): Lesson['examples'] {
  if (question.kind !== 'choice') return [];
  return wordingOf(toWire(question), true).labels.map(({ text }, label) => ({ text, label }));
}

async function embed(
  texts: readonly string[],
  encoder: Located,
  { onProgress, signal }: TrainOptions,
): Promise<Map<string, Float32Array>> {
  const pool = new Pool<string, Float32Array>({ kind: 'embed', encoder }, signal);
  const embeddings = new Map<string, Float32Array>();
  try {
    await Promise.all(
      texts.map(async (text) => {
        embeddings.set(text, await pool.run(text, text.length));
        onProgress?.(`Reading ${grouped(embeddings.size)} of ${grouped(texts.length)} texts`);
      }),
    );
    return embeddings;
  } finally {
    pool.close();
  }
}

async function learn(
  lesson: Lesson,
  { embeddings, width }: { embeddings: ReadonlyMap<string, Float32Array>; width: number },
  { onProgress, signal }: TrainOptions,
): Promise<{ head: Head; heldOut: Fitted['heldOut'] }> {
  const { question, fields, examples } = lesson;
  const { key, kind, options } = question;
  let pausedAt = 0;
  const step = async (done: number): Promise<void> => {
    if (performance.now() - pausedAt < PAUSE_EVERY_MS) return;
    onProgress?.(`Fitting ${key}: ${percent(done)}`);
    await setImmediate();
    signal?.throwIfAborted();
    pausedAt = performance.now();
  };

  const all = [...examples, ...labelExamples(lesson)];
  const counter = new TermCounter();
  for (const { text } of all) {
    counter.add(text);
    await step(0);
  }
  const vocabulary = counter.vocabulary();
  const featuresOf = featureMaker(vocabulary);
  const cases = [];
  for (const [at, { text, label }] of all.entries()) {
    const features = featuresOf(text, embeddings.get(text) as Float32Array);
    cases.push({ features, label, text: at < examples.length ? text : undefined });
    await step(0);
  }
  const labelCount = kind === 'noul' ? 2 : options.length;
  const { weights, heldOut } = await fit(
    { cases, width: columnCount(width, vocabulary.terms.length), labelCount },
    step,
  );
  const fingerprint = fingerprintOf(toWire(question));
  return { head: { key, fingerprint, fields, labelCount, weights, ...vocabulary }, heldOut };
}

function figuresOf({ fields }: Head, heldOut: Fitted['heldOut'], target: number): TrainedQuestion {
  const { n, errors, accuracy } = keptAt(heldOut, 0);
  return {
    fields,
    examples: n,
    accuracy,
    accuracy_interval: accuracyInterval(n - errors, n),
    ece: calibrationError(heldOut),
    cut_off: lowestCutOff(heldOut, target),
    kept: SHOWN_CUT_OFFS.map((threshold) => keptAt(heldOut, threshold)),
  };
}
