import type { RawAnswer } from '../run/model.js';

export type SkipReason = 'empty' | 'too_long' | 'inconclusive' | 'not_applicable';

/** True or false for a yes/no, a label for a choice, a level's text for a score, `a`, `b` or `tie` for a pair. */
export type Label = boolean | string;

/** All that the service sent for one question, and what it means. */
export interface Answer {
  type: 'noul' | 'choice' | 'score' | 'pairwise';
  /** Null when skipped. */
  label: Label | null;
  /** Of that label. Null from a prompted model and from a jury. */
  probability: number | null;
  /** From 0 to 1. Null when skipped, and for a choice without `passing_labels`. */
  value: number | null;
  pass: boolean | null;
  confidence: number | null;
  reason: string;
  skipped?: SkipReason;
  noul?: number;
  choice?: string;
  score?: number;
  probabilities?: Record<string, number>;
  /** The state was over about 2,000 tokens. */
  long_input?: true;
  /** Only the start and end of the state were sent. */
  truncated?: true;
  /** Set when it differs from the record's. */
  model?: string;
  /** The first model's answer, where this one came from `--escalate`. */
  escalated_from?: Answer | RawAnswer;
  /** From a jury, and for every pairwise question. */
  votes?: Vote[];
  /** The share of decisive votes that went to the label. Null when inconclusive. */
  agreement?: number | null;
  /** The jury was split, and `tie_break` decided. */
  tie?: boolean;
  [field: string]: unknown;
}

/** One judge's part in a jury's answer. */
export interface Vote {
  model: string;
  status: 'decisive' | 'abstained' | 'failed';
  /** Null unless decisive. */
  label: Label | null;
  value: number | null;
  /** A stand-in for a judge that failed. */
  replacement?: true;
  /** Pairwise: the two orders disagreed. Absent unless both were decisive. */
  flipped?: boolean;
  error?: string;
  /** The raw answer of each call, or null for one that failed. */
  repetitions: (RawAnswer | null)[];
  /** Pairwise: the same for the calls with `a` and `b` exchanged. */
  swapped?: (RawAnswer | null)[];
}
