// An entailment model is trained on statements and does far worse on questions. These rules for English need only be
// roughly right, as the model forgives a verb that is a word out of place.

const AUXILIARY = 'is|are|was|were|does|do|did|has|have|had|can|could|will|would|should|must';
const DETERMINER = 'the|this|that|these|those|any|an?|all|every|each|their|its|our|my|your';
const MODIFIER = "[\\w-]+'s|last|latest|first|final|main|overall|actual|expected|new|old";
/** Nouns that go on a subject of more than one word, as in "this text message". */
const NOUN =
  '(?:message|text|review|ticket|email|comment|reply|response|answer|output|input|request|report|post|agent|assistant|customer|user|conversation|question|sentence|article|issue|problem|document|line|turn)s?';
const FUNCTION_WORD = `${DETERMINER}|about|from|for|in|on|to|not|\\w+ly`;
const PHRASE = [
  '`[^`]+`',
  `(?:${DETERMINER})(?: (?:${MODIFIER}))* (?!(?:${FUNCTION_WORD}) )(?:\`[^\`]+\`|\\S+)(?: ${NOUN})*`,
  '\\S+',
].join('|');
const SUBJECT = `(?:${PHRASE})(?: (?:of|in) (?:${PHRASE}))*`;

const YES_OR_NO = new RegExp(`^(${AUXILIARY}) (${SUBJECT}) (.+)\\?$`, 'i');
const BARE_THIS = new RegExp(`^(does|did) (this|that) (?!${NOUN} )(.+)\\?$`, 'i');
const WHETHER =
  /^(?:(?:determine|decide|check|judge|say|assess|evaluate) (?:whether|if)|whether|is it true that) (.+?)[.?]?$/i;
const HOW = new RegExp(`^how (\\w+) (is|are|was|were) (.+)\\?$`, 'i');

const DEGREES: readonly (readonly [RegExp, string])[] = [
  [/^(?:none|not at all|very low)$/i, 'not at all'],
  [/^low$/i, 'not'],
  [/^(?:slightly|a little)$/i, 'slightly'],
  [/^(?:medium|moderate(?:ly)?|somewhat)$/i, 'somewhat'],
  [/^(?:high|very)$/i, 'very'],
  [/^(?:very high|extreme(?:ly)?)$/i, 'extremely'],
];

/** The statement that a yes/no question asks about. Instructions that hold no such question stay as they are. */
export function toStatement(instructions: string): string {
  for (const sentence of sentencesOf(instructions)) {
    const [, clause] = WHETHER.exec(sentence) ?? [];
    if (clause) return `${clause}.`;
    const [, auxiliary, subject, rest] = BARE_THIS.exec(sentence) ?? YES_OR_NO.exec(sentence) ?? [];
    if (auxiliary && rest) return `${subject} ${predicate(auxiliary.toLowerCase(), rest)}.`;
  }
  return instructions;
}

/** "How urgent is it?" with "high" says "it is very urgent." Undefined unless the question and the level are such. */
export function toDegree(instructions: string, level: string): string | undefined {
  const [, quality, verb, subject] = HOW.exec(sentencesOf(instructions)[0] ?? '') ?? [];
  const degree = DEGREES.find(([pattern]) => pattern.test(level))?.[1];
  return quality && degree && `${subject} ${verb} ${degree} ${quality}.`;
}

function sentencesOf(text: string): string[] {
  return text
    .trim()
    .replace(/\s+/g, ' ')
    .split(/(?<=[.?!]) /);
}

function predicate(auxiliary: string, rest: string): string {
  if (auxiliary === 'do') return rest;
  if (auxiliary !== 'does' || rest.startsWith('not ')) return `${auxiliary} ${rest}`;
  return rest.replace(
    /^((?:\w{4,}ly |ever |still |only |also )?)(\w+)/,
    (_, adverb: string, verb: string) => adverb + thirdPerson(verb),
  );
}

function thirdPerson(verb: string): string {
  if (verb === 'have') return 'has';
  return /(?:[sxzo]|[cs]h)$/.test(verb) ? `${verb}es` : `${verb.replace(/(?<=[^aeiou])y$/, 'ie')}s`;
}
