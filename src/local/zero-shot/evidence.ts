import { PAIR_NAMES } from '../../questions/wire.js';
import type { Claims } from '../entailer.js';
import { stateText } from '../state-text.js';
import { logSumExp, softmax } from '../vectors.js';
import type { Wording } from './statements.js';

/** What to ask of the entailment model for one row and question, and how its log-odds become probabilities. */
export interface Inquiry {
  readonly claims: readonly Claims[];
  readonly conclude: (odds: readonly number[]) => number[];
}

/** Entailment is stricter than a person's yes: this is the log-odds at which a statement is as likely true as not. */
const EVEN_ODDS = -1.5;
/** What a cosine of 1 is worth in log-odds. Levels of one scale are about the same thing, so there it says less. */
const SIMILARITY_WEIGHT = { choice: 20, score: 10 };
/** The models are about twice as sure, in log-odds, as their answers bear out. */
const DISCOUNT = 0.5;
/** Of many labels, entailment tests only those whose cosine is within `gap` of the best, and from `least` to `most`. */
const SHORTLIST = { gap: 0.15, least: 2, most: 10 };
const FEW_LABELS = 8;
/** The gap in log-odds under which a pair is a tie. */
const TIE_GAP = 0.5;

/** `similarities` holds each label's cosine with the row, and is undefined without an encoder. */
export function inquiryOf(wording: Wording, state: unknown, similarities: readonly number[] | undefined): Inquiry {
  if (wording.type === 'pair') return pairInquiry(wording, state as Record<string, unknown>);
  const text = stateText(state);
  if (wording.type === 'noul') return noulInquiry(wording, text);

  const { labels, type } = wording;
  const isMany = type === 'choice' && labels.length > FEW_LABELS;
  const tested = isMany && similarities ? shortlist(similarities) : labels.map((_, at) => at);
  return {
    claims: [{ text, statements: tested.map((at) => labels[at]?.statement as string) }],
    conclude: (odds) =>
      softmax(
        labels.map(({ isCatchAll }, at) => {
          const own = odds[tested.indexOf(at)] ?? Math.min(...odds);
          const entailment = isCatchAll ? logSumExp([own, EVEN_ODDS]) : own;
          return DISCOUNT * (entailment + SIMILARITY_WEIGHT[type] * (similarities?.[at] ?? 0));
        }),
      ),
  };
}

function shortlist(similarities: readonly number[]): number[] {
  const lowest = Math.max(...similarities) - SHORTLIST.gap;
  return [...similarities.entries()]
    .sort(([, a], [, b]) => b - a)
    .filter(([, similarity], rank) => rank < SHORTLIST.least || (rank < SHORTLIST.most && similarity >= lowest))
    .map(([at]) => at);
}

/** All that an encoder alone can say. */
export function bySimilarity(similarities: readonly number[]): number[] {
  return softmax(similarities.map((similarity) => SIMILARITY_WEIGHT.choice * similarity));
}

/** The statement, and the described yes against the described no. */
function noulInquiry({ statement, labels }: Wording, text: string): Inquiry {
  return {
    claims: [{ text, statements: [statement, ...labels.map((label) => label.statement)] }],
    conclude: ([own = 0, ...sides]) => {
      const oddsOf = (side: string): number => sides[labels.findIndex(({ name }) => name === side)] ?? EVEN_ODDS;
      return softmax([DISCOUNT * (own - EVEN_ODDS + oddsOf('true') - oddsOf('false')), 0]);
    },
  };
}

/** Each of the two is judged alone, so their order cannot matter. */
function pairInquiry({ statement }: Wording, state: Record<string, unknown>): Inquiry {
  const { [PAIR_NAMES.a]: a, [PAIR_NAMES.b]: b, ...context } = state;
  return {
    claims: [a, b].map((option) => ({ text: stateText({ ...context, this: option ?? '' }), statements: [statement] })),
    conclude: ([first = 0, second = 0]) => softmax([first - second, second - first, TIE_GAP]),
  };
}
