import type { Option } from '../run/model.js';

export type Kind = 'noul' | 'choice' | 'score' | 'pairwise';
export type Route = 'decisions' | 'chat';
export type Aggregator = 'mode' | 'majority' | 'mean' | 'median' | 'min' | 'max';

export const LINT_RULES = [
  'negation',
  'conditional',
  'several-conditions',
  'computation',
  'bare-degrees',
  'not-english',
  'no-way-out',
  'not-applicable-field',
  'label-case',
] as const;
export type LintRule = (typeof LINT_RULES)[number];

/** A validated question file. */
export interface QuestionSet {
  /** The file's name, for messages. */
  readonly source: string;
  readonly model: string | undefined;
  readonly stateFields: readonly string[] | undefined;
  readonly questions: readonly Question[];
}

export interface Question {
  readonly key: string;
  readonly kind: Kind;
  /** As written, placeholders included. */
  readonly instructions: string;
  /**
   * The criteria in the order written. Named `true` and `false` for a noul (either may be absent), by label for a
   * choice, `0`, `1`, … for a score (whose descriptions are its levels), and `a`, `b`, `tie` for a pair.
   */
  readonly options: readonly Option[];
  /** Score: what each level is worth, from 0 to 1. */
  readonly scores: readonly number[];
  /** Score: whether the file gave those itself. */
  readonly hasOwnScores: boolean;
  /** Score: one more level, sent last, which is not among `options`. */
  readonly notApplicable: string | undefined;
  readonly threshold: number;
  readonly goodAnswer: boolean;
  readonly passingLabels: readonly string[] | undefined;
  /** The field with the true label. */
  readonly gold: string | undefined;
  /** From a gold value, trimmed and in lower case, to the label that it means. */
  readonly goldMap: ReadonlyMap<string, string>;
  /** The fields that the question itself selects: its `state_fields`, else its placeholders and pair. */
  readonly fields: readonly string[] | undefined;
  /** Whether those are its `state_fields`, and so in an order that the user chose. */
  readonly hasOwnFields: boolean;
  readonly pair: { readonly a: string; readonly b: string; readonly swap: boolean } | undefined;
  readonly jury: Jury;
  readonly chat: ChatSettings;
  /** Lint rules that are switched off. */
  readonly lintIgnore: readonly string[];
  /** The line of one of its keys, such as `lineOf('criteria', 0)`, or else of the question. */
  lineOf(...path: (string | number)[]): number;
}

export interface Judge {
  readonly model: string;
  readonly route?: Route | undefined;
}

export interface Jury {
  /** Empty when the run's one model answers. */
  readonly judges: readonly Judge[];
  readonly replacements: readonly Judge[];
  readonly aggregator: Aggregator;
  readonly quorum: number;
  readonly repetitions: number;
  /** Labels, most preferred first. Empty when a split stays inconclusive. */
  readonly tieBreak: readonly string[];
}

/** Settings that only a prompted model takes, under their names in the file. */
export interface ChatSettings {
  readonly prompt?: string;
  readonly system_prompt?: string;
  readonly temperature?: number;
  readonly max_tokens?: number;
  readonly reasoning_effort?: string;
  readonly extra_body?: Record<string, unknown>;
}

/** A question's labels as text, in order: `true` and `false`, the labels, or the levels. */
export function labelsOf(question: Pick<Question, 'kind' | 'options'>): string[] {
  if (question.kind === 'noul') return ['true', 'false'];
  return question.options.map(({ name, description }) => (question.kind === 'score' ? (description ?? name) : name));
}
