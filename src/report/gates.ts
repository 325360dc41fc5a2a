import { UsageError } from '../errors.js';
import type { QuestionSet } from '../questions/question.js';
import { didYouMean, plural } from '../text.js';
import type { GateResult, Report } from './figures.js';
import { type Figure, figureIn, figuresOf, lacksPassingLabels } from './gate-figures.js';
import { Tally } from './tally.js';

/** A bound on one figure, such as `spam.accuracy>=0.95`. */
export interface Gate {
  readonly name: string;
  readonly figure: Figure;
  readonly operator: Operator;
  readonly bound: number;
}

type Operator = keyof typeof HOLDS;

// A mean that is exactly its bound may miss it by the noise of a million additions.
const NOISE = 1e-10;
const HOLDS = {
  '>=': (value: number, bound: number): boolean => value >= bound - NOISE,
  '<=': (value: number, bound: number): boolean => value <= bound + NOISE,
  '>': (value: number, bound: number): boolean => value > bound + NOISE,
  '<': (value: number, bound: number): boolean => value < bound - NOISE,
  '==': (value: number, bound: number): boolean => Math.abs(value - bound) <= NOISE,
};
const GATE = /^(.+?)\s*(>=|<=|==|>|<)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)(%?)$/s;
/** Counts of rows that a question's figures leave out. */
const LEFT_OUT = ['failed', 'skipped', 'missing', 'unknown_gold'];
/** The figures of a question that gold plays a part in. */
const FROM_GOLD =
  /^(baseline\.)?(accuracy|macro_f1|(weighted_)?kappa|brier|ece|auroc|labels|confusion|mean_error|rank_|best_|cut_off)/;

/** Checks gates against the question file. `blank` is the report of no rows, where options add figures to it. */
export function parseGates(expressions: readonly string[], questions: QuestionSet, blank?: Report): Gate[] {
  if (expressions.length === 0) return [];
  const figures = figuresOf(blank ?? new Tally(questions).report(), questions);
  return expressions.map((expression) => {
    const refuse = (why: string): never => {
      throw new UsageError(`The gate "${expression}" ${why}`);
    };
    const [, name = '', sign, number, percent] =
      GATE.exec(expression.trim()) ??
      refuse(
        "must be a figure, one of >= <= > < ==, and a number. Quote it for the shell: --gate 'spam.accuracy>=0.95'",
      );
    const figure = figures.get(name) ?? refuse(whyUnknown(name, figures, questions));
    const question = questions.questions.find(({ key }) => key === figure.key);
    if (question && lacksPassingLabels(figure, question)) refuse(`needs passing_labels on "${question.key}".`);
    const [operator, bound] = [sign as Operator, Number(number) / (percent ? 100 : 1)];
    const [least, most] = figure.range;
    const isCount = most === Number.POSITIVE_INFINITY;
    if (percent && isCount) refuse(`has a percentage, but ${name} is not a share. Give a plain number.`);
    if (bound < least || bound > most || ![least, bound, most].some((value) => HOLDS[operator](value, bound))) {
      const hint = most === 1 && bound > 1 && bound <= 100 ? ` Did you mean ${bound}%?` : '';
      refuse(`is out of range: ${name} is ${isCount ? 'never under 0' : `from ${least} to ${most}`}.${hint}`);
    }
    return { name, figure, operator, bound };
  });
}

/** Judges each gate. One fails over no rows, and over rows without a verdict that no gate of their own allows. */
export function judgeGates(gates: readonly Gate[], report: Report): GateResult[] {
  const allowed = new Set(gates.filter(({ operator }) => operator[0] !== '>').map(({ name }) => name));
  return gates.map((gate) => {
    const { name, figure, operator, bound } = gate;
    const value = figureIn(figure, report);
    const holds = value !== null && HOLDS[operator](value, bound);
    const obstacles = obstaclesTo(figure, report, allowed);
    const found = value === null ? 'has no value' : `is ${shown(value, bound)}`;
    const but = obstacles.length > 0 ? `, ${holds ? 'but' : 'and'} ${obstacles.join(', and ')}` : '';
    return { passed: holds && obstacles.length === 0, message: `${name}${operator}${bound}: it ${found}${but}` };
  });
}

/** The gold fields that these gates cannot pass without. */
export function goldFieldsOf(gates: readonly Gate[], { questions }: QuestionSet): string[] {
  const keys = gates.filter(({ figure }) => FROM_GOLD.test(figure.path.join('.'))).map(({ figure }) => figure.key);
  return questions.flatMap(({ key, gold }) => (gold !== undefined && keys.includes(key) ? gold : []));
}

export function gateLine({ passed, message }: GateResult): string {
  return `gate ${passed ? 'passed' : 'FAILED'}: ${message}`;
}

function obstaclesTo({ key, path }: Figure, report: Report, allowed: ReadonlySet<string>): string[] {
  if (report.rows === 0) return ['there are no rows'];
  const figureName = path.join('.');
  const unless = (name: string, n: number | undefined, what: string): string[] =>
    n && !allowed.has(name) ? [`${plural(n, 'row')} ${what} (allow with --gate '${name}<=${n}')`] : [];
  const mayFail = figureName === 'failed' || (key !== undefined && allowed.has(`${key}.failed`));
  const failed = mayFail ? [] : unless('failed', report.failed, 'failed');
  const figures = key === undefined ? undefined : report.questions[key];
  if (!figures) return failed;
  const missing = figureName === 'missing' ? [] : unless(`${key}.missing`, figures.missing, 'had no answer');
  if (LEFT_OUT.includes(figureName)) return [...failed, ...missing];
  return [
    ...(figures.n === 0 ? ['no row has a verdict'] : []),
    ...failed,
    ...missing,
    ...unless(`${key}.skipped`, figures.skipped, `${figures.skipped === 1 ? 'was' : 'were'} skipped`),
    ...(FROM_GOLD.test(figureName)
      ? [
          ...(figures.n > 0 && figures.n_gold === 0 ? ['no row was scored against gold'] : []),
          ...unless(`${key}.unknown_gold`, figures.unknown_gold, 'had gold that fits no label'),
        ]
      : []),
    ...(path[0] === 'baseline' && figures.baseline?.n === 0 ? ['no row has a verdict in both runs'] : []),
    ...(figures.stale > 0 ? ['the answers are older than the question file (run label again)'] : []),
  ];
}

function whyUnknown(name: string, figures: ReadonlyMap<string, Figure>, { questions, source }: QuestionSet): string {
  const keys = questions.map(({ key }) => key);
  const question = questions.findLast(({ key }) => name.startsWith(`${key}.`));
  const names = [...figures.keys()];
  if (!question) {
    const hint = didYouMean(name, names) || didYouMean(`${keys[0]}.${name}`, names);
    return `names no question or figure.${hint} The questions are ${keys.join(', ')}.`;
  }
  const { key, gold } = question;
  const rest = name.slice(key.length + 1);
  if (rest.startsWith('baseline')) {
    if (!figures.has('baseline.paired')) return 'needs report --baseline.';
  } else if (gold === undefined && (FROM_GOLD.test(rest) || rest.endsWith('_gold'))) {
    return `needs true labels. Add "gold: FIELD" to "${key}" in ${source}.`;
  }
  const own = [...figures.values()].filter((figure) => figure.key === key).map(({ path }) => path);
  const hint = didYouMean(
    rest,
    own.map((path) => path.join('.')),
  );
  const heads = new Set(own.map(([head, next]) => (next === undefined ? head : `${head}.…`)));
  return `names no figure of "${key}".${hint} It has ${[...heads].join(', ')}.`;
}

/** Four decimals, or as many more as it takes to tell the value from the bound. */
function shown(value: number, bound: number): number {
  const rounded = [4, 6, 8].map((digits) => Number(value.toFixed(digits)));
  return rounded.find((number) => Math.sign(number - bound) === Math.sign(value - bound)) ?? value;
}
