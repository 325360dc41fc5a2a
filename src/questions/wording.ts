// Each finder gives the words that it objects to. They err towards silence: advice that is often wrong gets ignored.

const list = (words: string): string => `(?:${words.trim().split(/\s+/).join('|')})`;

const REPORTING = list(
  'say tell claim state report complain mention admit explain warn ask check confirm note write indicate wonder know see',
);
const SUBORDINATE = new RegExp(
  String.raw`\b(?:that|which|who|whose|because|although|even|if|when|where|why|what|something|rather than|${REPORTING}(?:s|d|ed)?|said|told)\b|[,;:(]`,
);
const NEGATION =
  /\b(?:not(?! only)|never|cannot|neither|no longer|no|nothing|fail(?:s|ed)? to|free (?:of|from))\b|\w+n't\b/;
const LEADING_CONDITION =
  /^(?:if|when|whenever|where|unless|in cases?|provided|assuming)\b(?! (?:is|was|does|did|do|are|will|would)\b)(?=.*(?:,|\bthen\b))/;
const INNER_CONDITION = new RegExp(
  String.raw`(?<!\b(?:even|as|${REPORTING}(?:s|d|ed|ing)?(?: \w+){0,2})) (if|unless|whenever|when (?:the |an? )?\w+ (?:asks?|requests?|wants?|needs?|reports?|complains?)|(?:when|where) (?:asked|requested|needed|required|applicable|relevant|necessary|appropriate))\b`,
);

const AUXILIARY = list('also is are was were does do did has have can will should');
const QUALITY =
  list(`accurate brief clear complete concise correct courteous empathetic factual faithful fast fluent friendly
  grounded harmless helpful honest kind polite professional quick relevant respectful safe short true truthful useful`);
const ACTION =
  list(String.raw`acknowledge answer apologi[sz]e ask avoid cite close confirm end explain follow give greet include
  mention offer provide refuse resolve solve stay suggest thank use verify`);
const JOINED = new RegExp(
  String.raw`\b${QUALITY}(?:ly)?,? (?:and|but) ${QUALITY}(?:ly)?\b|\band (?:${AUXILIARY}|then) \w+|\band ${ACTION}(?:s|d|ed)? (?:an?|the|its?|their|them|for|to|with|on|all|any|every|how|why|what|field)\b|\b(?:is|are|was|were) \w+,? and (?:the \w+|it|they) ${AUXILIARY}\b|\bas well as\b`,
);

const NUMBER = String.raw`(?:[$€£]?\d[\d.,]*|${list('two three four five six seven eight nine ten twelve twenty fifty hundred')})`;
const COMPUTATION = new RegExp(
  [
    String.raw`^how many|^count\b|\b(?:sum|total|average|percentage|product) (?:of .* (?:equals?|match|correct|exceed)|(?:equal|exceed)s?)|\badds? up\b|\b(?:calculate|compute)\b(?= the)`,
    String.raw`\b(?:(?:more|less|fewer|greater|longer|shorter|older|newer|higher|lower) than|at (?:least|most)|exactly|exceeds?|under|over|above|below|within(?: the (?:last|past|next))?) ${NUMBER}\b`,
    String.raw`\b(?:before|after|since) (?:\d{4}|\d+(?:st|nd|rd|th)? \w+ \d{4}|${list('january february march april june july august september october november december')})\b`,
    String.raw`\b(?:date|deadline|time)\b.* (?:before|after|earlier than|later than) .*\b(?:date|deadline|field)\b|\b(?:greater|older|earlier|later) than field|\bnumber of (?:words|sentences|characters|days|items|steps|turns)`,
  ].join('|'),
);

const MODIFIER = new RegExp(
  String.raw`\b${list('not at all very somewhat slightly quite fairly moderately extremely highly mostly partly partially fully completely rather strongly a bit little too level stars? points?')}\b`,
  'g',
);
const DEGREE = new RegExp(
  `^(?:[\\d. -]*|${list('none no low lowest medium mid moderate high highest poor fair ok okay average good great excellent bad terrible awful worst best weak strong some much mild severe neutral agree disagree')})$`,
);

const ENGLISH = new RegExp(
  String.raw`\b${list('the is are was were does did do of to and this that which what how it for with has have about from')}\b`,
  'g',
);
const FOREIGN = new RegExp(
  String.raw`(?<!\p{L})${list(`der die das ist ein eine und nicht wurde wie hat welche dem diese dieser le la les est une des du ce cette que quel quelle il
    el los las es una por para del con cuál está este esta è della di che questo um uma não foi het een van niet deze czy jest się är och det`)}(?!\p{L})`,
  'gu',
);

/** Lower case, with separators as spaces. */
export function wordsOf(text: string): string {
  return text
    .toLowerCase()
    .replace(/[\s_-]+/g, ' ')
    .trim();
}

/** Only in the main clause: "Does the customer say that it did not arrive?" asks for something that is there. */
export function negationIn(text: string): string | undefined {
  const [mainClause = ''] = askingSentence(text)
    .replace(/\b(?:or not|yes or no|or no)\b/g, '')
    .replace(/^(\w+ )that /, '$1the ')
    .split(SUBORDINATE);
  return NEGATION.exec(mainClause)?.[0];
}

export function conditionIn(text: string): string | undefined {
  const sentence = askingSentence(text);
  return LEADING_CONDITION.exec(sentence)?.[0] ?? INNER_CONDITION.exec(sentence)?.[1];
}

export function joinedConditionIn(text: string): string | undefined {
  if (plain(text).split('?').length > 2) return '? … ?';
  return JOINED.exec(askingSentence(text).replace(/\b(?:between|both field) .*? and\b|\bfield and\b/g, ''))?.[0];
}

export function computationIn(text: string): string | undefined {
  return COMPUTATION.exec(askingSentence(text))?.[0];
}

/** Numbers, words such as "low" and "good", or one word that only grows stronger. */
export function isMereDegree(levels: readonly string[]): boolean {
  const cores = levels.map((level) => wordsOf(wordsOf(level).replace(MODIFIER, '')));
  const stems = new Set(
    cores.filter((core) => !DEGREE.test(core)).map((core) => core.replace(/^(?:un|in|im|dis)/, '')),
  );
  return stems.size === 0 || (stems.size === 1 && levels.length > 2 && cores.every((core) => !core.includes(' ')));
}

export function isForeign(text: string): boolean {
  const words = plain(text);
  const count = (pattern: RegExp): number => words.match(pattern)?.length ?? 0;
  if (count(ENGLISH) >= 2) return false;
  return count(/(?!\p{Script=Latin})\p{L}/gu) > count(/\p{L}/gu) / 3 || count(FOREIGN) >= 2 || words.startsWith('¿');
}

/** Without quoted words, which are the row's and not the question's. */
function plain(text: string): string {
  return text
    .replaceAll('’', "'")
    .replace(/\{\{.*?\}\}|`.*?`/g, 'field')
    .replace(/".*?"|“.*?”|(?<!\w)'.*?'(?!\w)/g, 'that')
    .replace(/\s+/g, ' ')
    .trim()
    .toLowerCase();
}

/** Later sentences explain the question, and may well say what does not count. */
function askingSentence(text: string): string {
  const sentences = plain(text).split(/(?<=[.?!]) /);
  return sentences.find((sentence) => sentence.endsWith('?')) ?? sentences[0] ?? '';
}
