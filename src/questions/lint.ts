import { placeholdersIn } from './placeholders.js';
import { type LintRule, labelsOf, type Question, type QuestionSet } from './question.js';
import {
  computationIn,
  conditionIn,
  isForeign,
  isMereDegree,
  joinedConditionIn,
  negationIn,
  wordsOf,
} from './wording.js';

export interface Finding {
  line: number;
  question: string;
  /** The name that `lint_ignore` takes. */
  rule: LintRule;
  /** What is wrong, and why it matters. */
  message: string;
  /** A better form. */
  better: string;
}

interface Rule {
  /** The key that the finding points at. */
  readonly key: string;
  /** The message, or nothing for a good question. */
  find(question: Question): string | false | undefined;
  readonly better: string;
}

const WAY_OUT =
  /\b(?:other|others|otherwise|none|neither|nothing|unknown|unclear|unsure|undecided|unrelated|irrelevant|neutral|mixed|misc\w*|general|else|n ?\/? ?a|out of scope|off topic|not applicable|(?:cannot|can't) tell)\b|^(?:no|not|non)\b/;
const OPPOSITES =
  /^(?:ham spam|false true|fail pass|bad good|negative positive|(\w+) (?:un|in|ir|dis|non)\1|(?:un|in|ir|dis|non)(\w+) \2)$/;

const RULES: Readonly<Record<LintRule, Rule>> = {
  negation: {
    key: 'instructions',
    find({ kind, instructions }) {
      const word = kind === 'noul' && negationIn(instructions);
      return word && `is negated ("${word}"), and decision models often miss a negation.`;
    },
    better: 'Ask for the thing itself, as in "Does the reply insult the customer?", and set good_answer: no.',
  },
  conditional: {
    key: 'instructions',
    find({ kind, instructions, notApplicable }) {
      const word = (kind === 'noul' || (kind === 'score' && !notApplicable)) && conditionIn(instructions);
      return (
        word && `applies only sometimes ("${word}"), so other rows get an arbitrary answer that counts in the mean.`
      );
    },
    better: 'Use kind: score with a level for each outcome, and put the other case in not_applicable.',
  },
  'several-conditions': {
    key: 'instructions',
    find({ kind, instructions }) {
      const words = (kind === 'noul' || kind === 'score') && joinedConditionIn(instructions);
      return words && `asks several things at once ("${words}"), so an answer does not say which one failed.`;
    },
    better: 'Write one question for each condition. They share a request, so each more costs only its own words.',
  },
  computation: {
    key: 'instructions',
    find({ instructions }) {
      const words = computationIn(instructions);
      return words && `needs counting, arithmetic or dates ("${words}"), at which decision models are weak.`;
    },
    better: 'Compute it in code before labelling, and ask the model only what takes judgement.',
  },
  'bare-degrees': {
    key: 'criteria',
    find: (question) =>
      question.kind === 'score' &&
      isMereDegree(labelsOf(question)) &&
      'has levels that are mere degrees, so the model must guess where each begins.',
    better:
      'Say what is seen at each level, as in ["Ignores the question", "Answers a part of it", "Answers all of it"].',
  },
  'not-english': {
    key: 'instructions',
    find: ({ instructions }) =>
      isForeign(instructions) && 'is not in English, in which decision models follow questions best.',
    better: 'Write the question and its criteria in English. The rows can stay in any language.',
  },
  'no-way-out': {
    key: 'criteria',
    find: (question) =>
      question.kind === 'choice' &&
      !hasWayOut(question) &&
      'has no label for a row that fits none, so such a row gets a wrong one.',
    better: 'Add a label such as "other: none of the above".',
  },
  'not-applicable-field': {
    key: 'not_applicable',
    find({ instructions, notApplicable }) {
      const isVague =
        notApplicable && placeholdersIn(instructions).length > 0 && placeholdersIn(notApplicable).length === 0;
      return (
        !!isVague &&
        'names a field in its instructions but none in not_applicable, so the model may lack what it needs to tell.'
      );
    },
    better: 'Name the field that decides, as in "Does not apply: {{ input }} asks for no refund".',
  },
  'label-case': {
    key: 'criteria',
    find(question) {
      const labels = labelsOf(question);
      const folded = labels.map((label) => label.toLowerCase());
      const twin = folded.findIndex((label, at) => folded.indexOf(label) < at);
      return (
        twin >= 0 &&
        `has "${labels[folded.indexOf(folded[twin] as string)]}" and "${labels[twin]}", which differ only in case and split the probability.`
      );
    },
    better: 'Keep one of the two, or give them different words.',
  },
};

/** Advice on questions that are valid, but that a decision model will answer badly. */
export function lint({ questions }: QuestionSet): Finding[] {
  const findings = questions.flatMap((question) =>
    (Object.entries(RULES) as [LintRule, Rule][]).flatMap(([rule, { key, better, ...rest }]) => {
      const message = !question.lintIgnore.includes(rule) && rest.find(question);
      return message
        ? [{ line: question.lineOf(key), question: question.key, rule, message: `${question.key} ${message}`, better }]
        : [];
    }),
  );
  return findings.sort((a, b) => a.line - b.line);
}

function hasWayOut({ options }: Question): boolean {
  const names = options.map(({ name }) => wordsOf(name));
  const descriptions = options.map(({ description }) => wordsOf(description ?? ''));
  return (
    names.some((name) => WAY_OUT.test(name)) ||
    descriptions.some((text) =>
      /\b(?:none of|(?:any|every|some)thing else|(?:any|all|every) other|otherwise)\b/.test(text),
    ) ||
    OPPOSITES.test(names.toSorted().join(' '))
  );
}
