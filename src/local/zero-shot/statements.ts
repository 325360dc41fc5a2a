import { PAIR_NAMES } from '../../questions/wire.js';
import type { Option, WireQuestion } from '../../run/model.js';
import { inWords } from '../state-text.js';
import { toDegree, toStatement } from './grammar.js';

/** A question, in the words that the models take. */
export interface Wording {
  readonly type: WireQuestion['type'] | 'pair';
  /** A noul's or a pair's own statement. */
  readonly statement: string;
  /** One for each option. A noul has those that are described, yes first. */
  readonly labels: readonly Label[];
}

export interface Label {
  /** To compare by meaning. */
  readonly text: string;
  /** To test by entailment. */
  readonly statement: string;
  /** Such as "other" or "neutral": it applies when nothing else does, which entailment cannot see. */
  readonly isCatchAll: boolean;
  readonly name: string;
}

const CATCH_ALL =
  /^(?:(?:other|none|neither|neutral|unknown|unclear|n\/a|no \w+|not applicable|does not apply)(?:$|[:,(])|(?:any|every|some)thing else|none of the)/i;
const MOST_WORDS_IN_A_NAME = 3;

/** `isOneText` says that the state has a single field, which the model then sees without its name. */
export function wordingOf(question: WireQuestion, isOneText: boolean): Wording {
  const { type, instructions, options, fields = [] } = question;
  const plain = (text: string): string =>
    text.replace(/(?:\bthe )?`([^`]+)`/gi, (quoted, name: string) => {
      if (!fields.includes(name)) return quoted;
      return isOneText ? 'this text' : `the ${inWords(name)}`;
    });
  const sentence = (text: string): string =>
    plain(text)
      .trim()
      .replace(/^./, (first) => first.toUpperCase())
      .replace(/(?<![.?!])$/, '.');

  const labelOf = ({ name, description }: Option): Label => {
    const parts = [...new Set([type === 'choice' ? inWords(name) : '', description ?? ''])].filter(Boolean);
    const text = parts.join(': ');
    const isName = text.split(' ').length <= MOST_WORDS_IN_A_NAME;
    const asLevel = isName ? `This text is ${text}` : text;
    const statement =
      toDegree(instructions, parts[0] ?? '') ?? (type === 'score' ? asLevel : `This text is about ${text}`);
    return {
      name,
      text: plain(text),
      statement: sentence(statement),
      isCatchAll: parts.some((part) => CATCH_ALL.test(part)),
    };
  };

  if (isPair(question)) {
    const statement = instructions.replace(/^which(?: one| of the two)?/i, 'This').replace(/\?$/, '');
    return { type: 'pair', statement: sentence(statement), labels: [] };
  }
  if (type !== 'noul') return { type, statement: '', labels: options.map(labelOf) };
  const sides = ['true', 'false'].flatMap((side) =>
    options.filter(({ name, description }) => name === side && description),
  );
  return { type, statement: sentence(toStatement(instructions)), labels: sides.map(labelOf) };
}

function isPair({ options }: WireQuestion): boolean {
  return options.length === 3 && options[0]?.description === `\`${PAIR_NAMES.a}\``;
}
