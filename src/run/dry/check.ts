import { type Finding, lint } from '../../questions/lint.js';
import type { QuestionSet } from '../../questions/question.js';
import { Store, storePath } from '../cache/store.js';
import type { Rows } from '../intake.js';
import { type CacheOptions, type PlanOptions, type SendOptions, settle } from '../options.js';
import { type Estimate, estimate } from './estimate.js';
import { rehearse } from './rehearsal.js';

export interface CheckOptions extends PlanOptions, CacheOptions, Pick<SendOptions, 'concurrency' | 'rate' | 'price'> {
  rows?: Rows | undefined;
}

export interface Checked {
  findings: Finding[];
  /** About the fields that are sent, and settings that will have no effect. */
  warnings: string[];
  /** Which fields go to which service. */
  sending: string;
  /** Only with rows. */
  estimate?: Estimate;
}

/** Lints the questions and, given rows, says what a run would send and cost. It needs no key or network. */
export async function check(questions: QuestionSet, { rows, ...options }: CheckOptions = {}): Promise<Checked> {
  const settings = settle(options);
  const rehearsal = await rehearse(rows ?? [], questions, settings);
  const checked = { findings: lint(questions), warnings: [...rehearsal.warnings], sending: rehearsal.opening };
  if (!rows) return checked;
  const store = settings.cache === false ? undefined : await Store.openIfPresent(storePath(settings));
  try {
    return {
      ...checked,
      estimate: await estimate(rehearsal.hasRows ? rehearsal : { ...rehearsal, batches: [] }, store, settings),
    };
  } finally {
    store?.close();
  }
}
