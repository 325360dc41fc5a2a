import { messageOf } from '../errors.js';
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
import { type FetchOptions, isFolder, locate } from './locate.js';
import { Pool } from './pool.js';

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
}

/** Raise it when the same weights would give other answers, so that cached ones are not used. */
const METHOD_VERSION = 1;

const TOO_LONG: Failure = {
  kind: 'input',
  action: 'too_long',
  message: `The local model reads at most ${grouped(LONGEST_STATE)} characters.`,
};

/** Opens the default model, one from the hub, or a folder. Nothing is loaded before the first request. */
export async function openLocal(id: string | undefined, options: LocalOptions): Promise<LocalModel> {
  const { signal } = options;
  const { setup, name, revisions } = await findPretrained(id ?? DEFAULT_ENTAILER, options);
  const pool = new Pool<Request, Judgement[]>(setup);
  const halted = new Error(HALTED.message);
  const halt = (): void => pool.end(halted);
  signal?.addEventListener('abort', halt);
  if (signal?.aborted) halt();

  async function ask(request: Request): Promise<Outcome> {
    const { state, questions } = request;
    if (state.length > LONGEST_STATE) return failed(request, TOO_LONG);
    try {
      const judgements = await pool.run({ state, questions }, state.length);
      const results = judgements.map((each, at) =>
        Array.isArray(each)
          ? { answer: toAnswer(questions[at] as WireQuestion, each), model: name }
          : { failure: each },
      );
      return { results, usage: FREE };
    } catch (error) {
      return failed(request, error === halted ? HALTED : { ...HALTED, message: messageOf(error) });
    }
  }

  return {
    identity: ['local', METHOD_VERSION, ...revisions].join(':'),
    ask,
    capacity: () => pool.capacity,
    close: async () => {
      signal?.removeEventListener('abort', halt);
      halt();
    },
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
  };
}
