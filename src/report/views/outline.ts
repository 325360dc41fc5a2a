import type { Kind, Question, QuestionSet } from '../../questions/question.js';
import { dollars, grouped, plural } from '../../text.js';
import type { Basics, Change, QuestionFigures, Report } from '../figures.js';
import { RISK } from '../metrics/significance.js';
import { between, decimal, share } from './numbers.js';

/** One figure, worded for a person. */
export interface Fact {
  readonly name: string;
  readonly value: string;
  readonly note: string;
}

const KINDS: Record<Kind, string> = { noul: 'yes/no', choice: 'choice', score: 'score', pairwise: 'pairwise' };

export interface Section {
  readonly question: Question;
  readonly figures: QuestionFigures;
}

/** In the order of the question file, which an object's keys such as "10" would not keep. */
export function sectionsOf(report: Report, { questions }: QuestionSet): Section[] {
  return questions.flatMap((question) => {
    const figures = report.questions[question.key];
    return figures ? [{ question, figures }] : [];
  });
}

export function runSummary({ rows, failed, errors, cost, models, baseline }: Report): string[] {
  const versions = Object.entries(models);
  return [
    plural(rows, 'row'),
    `${grouped(failed)} failed${reasons(errors)}`,
    cost === null ? 'cost unknown' : `cost ${dollars(cost)}`,
    ...versions.map(([model, n]) => (versions.length > 1 ? `${model} (${plural(n, 'row')})` : model)),
    ...(baseline ? [`${grouped(baseline.paired)} paired with the baseline`] : []),
    ...(baseline?.rows_differ ? [`${grouped(baseline.rows_differ)} of them by index, as their fields differ`] : []),
  ];
}

export function questionSummary(figures: QuestionFigures): string[] {
  const some = (n: number | null | undefined, what: string): string[] => (n ? [`${grouped(n)} ${what}`] : []);
  return [
    KINDS[figures.kind],
    plural(figures.n, 'verdict'),
    ...some(figures.n_gold, 'with gold'),
    ...some(figures.skipped, `skipped${reasons(figures.skip_reasons)}`),
    ...some(figures.not_applicable, 'not applicable'),
    ...some(figures.failed, 'failed'),
    ...some(figures.missing, 'not asked'),
    ...some(figures.long_input, figures.with_long ? 'long, left out' : 'long'),
  ];
}

/** The figures that the rows could give, the weightiest first. */
export function factsOf(figures: QuestionFigures): Fact[] {
  const { win_rate: wins, win_rate_interval: winIntervals } = figures;
  return [
    ...fact('accuracy', figures.accuracy, share, between(figures.accuracy_interval)),
    ...fact('pass rate', figures.pass_rate, share, between(figures.pass_rate_interval)),
    ...fact('a wins', wins?.a, share, between(winIntervals?.a)),
    ...fact('b wins', wins?.b, share, between(winIntervals?.b)),
    ...fact('mean', figures.mean, decimal, 'value, on a scale from 0 to 1'),
    ...fact('macro F1', figures.macro_f1, decimal, 'every label weighs the same'),
    ...fact('kappa', figures.kappa, decimal, '0 is chance, 1 is perfect'),
    ...fact('weighted kappa', figures.weighted_kappa, decimal, 'near misses count less'),
    ...fact('mean error', figures.mean_error, decimal, 'levels away from gold'),
    ...fact('rank correlation', figures.rank_correlation, decimal, 'of value with gold'),
    ...fact('ECE', figures.ece, decimal, 'stated against actual; 0 is best'),
    ...fact('Brier', figures.brier, decimal, 'squared error; 0 is best'),
    ...fact('AUROC', figures.auroc, decimal, 'tells right from wrong; 1 is best'),
    ...fact('agreement', figures.agreement, share, 'of votes are with the majority'),
    ...fact('alpha', figures.alpha, decimal, "Krippendorff's; 0 is chance"),
    ...fact('position bias', figures.position_bias, share, 'of votes change with the order'),
    ...fact('first shown wins', figures.first_shown_rate, share, '50% is fair'),
  ];
}

/** What the figures say to do, in sentences. */
export function adviceOf(figures: QuestionFigures): string[] {
  const { best_threshold: best, baseline, with_long, without_long, long_input } = figures;
  const other = with_long ?? without_long;
  return [
    cutOffAdvice(figures),
    best?.threshold &&
      `A threshold of ${best.threshold} gives yes its best F1: ${decimal(best.f1)}, scored on rows that did not choose it.`,
    long_input && other && `${with_long ? 'With' : 'Without'} the long inputs: ${basics(other)}.`,
    baseline &&
      `Against the baseline, ${grouped(baseline.flipped)} of ${plural(baseline.n, 'label')} changed.` +
        (baseline.lost + baseline.gained > 0
          ? ` ${plural(baseline.lost, 'row')} lost a verdict and ${grouped(baseline.gained)} gained one.`
          : ''),
  ].filter((line) => typeof line === 'string');
}

export function readingOf({ change, p_value }: Change): string {
  if (!change) return 'no change';
  return p_value !== null && p_value < RISK ? 'more than noise' : 'may be noise';
}

function cutOffAdvice({ cut_off: cut }: QuestionFigures): string | undefined {
  if (!cut) return undefined;
  const goal = `${Number((cut.target * 100).toFixed(6))}% accuracy`;
  if (cut.status !== 'reached') {
    return cut.status === 'out_of_reach'
      ? `No cut-off reaches ${goal}: even the surest answers are wrong too often.`
      : `There is too little data to show ${goal}. It takes ${grouped(cut.rows_needed)} rows with gold above the cut-off if none is wrong, and more if some are.`;
  }
  const rule =
    cut.threshold === 0 ? 'keep every answer' : `keep answers with a probability of at least ${cut.threshold}`;
  const kept = `${share(cut.coverage)} of rows, ${share(cut.accuracy)} right`;
  return `For ${goal}, ${rule}: ${kept} (at least ${share(cut.lower_bound)}, with 95% confidence).`;
}

function basics({ n, mean, pass_rate }: Basics): string {
  const facts = [...fact('pass rate', pass_rate, share, ''), ...fact('mean', mean, decimal, '')];
  return [plural(n, 'verdict'), ...facts.map(({ name, value }) => `${name} ${value}`)].join(', ');
}

function fact(name: string, value: number | null | undefined, format: (value: number) => string, note: string): Fact[] {
  return typeof value === 'number' ? [{ name, value: format(value), note }] : [];
}

function reasons(counts: Record<string, number>): string {
  const parts = Object.entries(counts).map(([reason, n], _, all) =>
    all.length > 1 ? `${grouped(n)} ${reason}` : reason,
  );
  return parts.length > 0 ? ` (${parts.join(', ')})` : '';
}
