import { isAbsolute } from 'node:path';
import { messageOf, UsageError } from '../errors.js';
import {
  type Failure,
  FREE,
  failed,
  HALTED,
  type Model,
  type Outcome,
  type Request,
  type WireQuestion,
} from '../run/model.js';
import { grouped } from '../text.js';
import { type Judgement, toAnswer } from './answers.js';
import type { Setup } from './child.js';
import { DEFAULT_ENCODER, DEFAULT_ENTAILER, LONGEST_STATE } from './defaults.js';
import { type FetchOptions, isFolder, isTrained, locate } from './locate.js';
import { Pool } from './pool.js';
import { mismatchOf } from './trained/head.js';
import { objectionOf } from './zero-shot/objections.js';

export interface LocalOptions extends FetchOptions {
  /** The questions that will be asked, where they are known, so that a mismatch is reported before the first row. */
  readonly questions: readonly WireQuestion[];
}

export interface LocalModel extends Model {
  /** Changes with anything that can change an answer. */
  readonly identity: string;
  close(): Promise<void>;
}

interface Found {
  readonly setup: Setup;
  /** The `model` of its answers. */
  readonly name: string;
  readonly revisions: readonly (string | undefined)[];
  /** Why it cannot answer a question, if it cannot. */
  readonly objectionTo: (question: WireQuestion) => string | undefined;
}

/** Raise it when the same weights would give other answers, so that cached ones are not used. */
const METHOD_VERSION = 5;

const TOO_LONG: Failure = {
  kind: 'input',
  action: 'too_long',
  message: `The local model reads at most ${grouped(LONGEST_STATE)} characters.`,
};

/** Opens the default model, one from the hub, or a folder. Nothing is loaded before the first request. */
export async function openLocal(id: string | undefined, options: LocalOptions): Promise<LocalModel> {
  const { signal } = options;
  const find = id !== undefined && isTrained(id) ? findTrained : findPretrained;
  const { setup, name, revisions, objectionTo } = await find(id ?? DEFAULT_ENTAILER, options);
  const pool = new Pool<Request, Judgement[]>(setup, signal);
  const accepted = new WeakSet<WireQuestion>();

  function accept(questions: readonly WireQuestion[]): void {
    const objections = questions.flatMap((question) => (accepted.has(question) ? [] : (objectionTo(question) ?? [])));
    if (objections.length > 0) throw new UsageError([...new Set(objections)].join('\n'));
    for (const question of questions) accepted.add(question);
  }

  async function ask(request: Request): Promise<Outcome> {
    const { state, questions } = request;
    if (state.length > LONGEST_STATE) return failed(request, TOO_LONG);
    try {
      accept(questions);
      const judgements = await pool.run({ state, questions }, state.length);
      const results = judgements.map((each, at) =>
        Array.isArray(each)
          ? { answer: toAnswer(questions[at] as WireQuestion, each), model: name }
          : { failure: each },
      );
      return { results, usage: FREE };
    } catch (error) {
      return failed(request, signal?.aborted ? HALTED : { ...HALTED, message: messageOf(error) });
    }
  }

  accept(options.questions);
  return {
    identity: ['local', METHOD_VERSION, ...revisions].join(':'),
    ask,
    capacity: () => pool.capacity,
    close: async () => pool.close(),
  };
}

async function findTrained(folder: string, options: FetchOptions): Promise<Found> {
  const { readTrained } = await import('./trained/folder.js');
  const { encoder: used, heads, digest } = await readTrained(folder);
  const encoder = await locate(isAbsolute(used.source) ? used.source : `${used.source}@${used.revision}`, options);
  if (encoder.revision !== used.revision) {
    throw new UsageError(`The encoder in ${used.source} has changed since ${folder} was trained. Train it again.`);
  }
  return {
    setup: { kind: 'trained', encoder, heads },
    name: `local:${folder}@${digest.slice(0, 7)}`,
    revisions: [digest],
    objectionTo: (question) => mismatchOf(heads, question, folder),
  };
}

async function findPretrained(id: string, options: FetchOptions): Promise<Found> {
  const model = await locate(id, options);
  const entailer = model.entailment === undefined ? undefined : model;
  // A folder is chosen to stay off the network, so it gets no encoder to help it.
  const encoder = entailer ? (isFolder(id) ? undefined : await locate(DEFAULT_ENCODER, options)) : model;
  return {
    setup: { kind: 'zero-shot', entailer, encoder },
    name: `local:${id.replace(/@[^/]*$/, '')}@${model.revision.slice(0, 7)}`,
    revisions: [entailer?.revision, encoder?.revision],
    objectionTo: (question) => objectionOf(id, model, question),
  };
}
