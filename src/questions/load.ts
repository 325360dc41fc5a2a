import { readFile } from 'node:fs/promises';
import type * as z from 'zod/mini';
import { messageOf, UsageError } from '../errors.js';
import { isObject } from '../rows/exact-json.js';
import { didYouMean } from '../text.js';
import { buildQuestion, type Complain, checkFile } from './build.js';
import type { Kind, Question, QuestionSet } from './question.js';
import { type FileEntry, fileSchema, type QuestionEntry, questionSchemas } from './schema.js';
import { type Path, type Problem, parseYaml } from './yaml-source.js';

const MAX_FILE_BYTES = 2 ** 21;
const KINDS = Object.keys(questionSchemas) as Kind[];

/** A question file with mistakes. All of them are in `problems`, and in the message, one to a line. */
export class QuestionFileError extends UsageError {
  override readonly name: string = 'QuestionFileError';

  constructor(
    readonly source: string,
    readonly problems: readonly Problem[],
  ) {
    super(problems.map(({ line, message }) => `${source}:${line}: ${message}`).join('\n'));
  }
}

/** Reads and validates a question file. */
export async function loadQuestions(path: string): Promise<QuestionSet> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new UsageError(`Cannot read the question file ${path}: ${messageOf(error)}`);
  });
  if (bytes.length > MAX_FILE_BYTES) throw new UsageError(`${path} is over 2 MB, the limit for a question file.`);
  const { getBOMEncoding, TextDecoder } = await import('@exodus/bytes/encoding-lite.js');
  let text: string;
  try {
    text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new UsageError(`${path} is not UTF-8 text. Save the question file as UTF-8.`);
  }
  return parseQuestions(text, path);
}

/** Validates the text of a question file. `source` names it in messages. */
export function parseQuestions(text: string, source = 'questions'): QuestionSet {
  const yaml = parseYaml(text);
  const { plain, problems } = yaml;
  const complainUnder =
    (base: Path): Complain =>
    (path, message) => {
      const full = [...base, ...path];
      problems.push({ line: yaml.lineOf(full), message: `${full.map(String).join('.')} ${message}`.trim() });
    };
  const complain = complainUnder([]);
  const questions: Question[] = [];

  if (isObject(plain)) {
    // A file with a faulty setting is read without its settings, so that its questions are still checked.
    const file = (fits(fileSchema, plain, complain) ? plain : {}) as FileEntry;
    const entries = (yaml.ordered as Map<string, unknown>).get('questions');
    for (const [key, ordered] of entries instanceof Map ? (entries as Map<string, Map<string, unknown>>) : []) {
      const path = ['questions', key];
      const entry = (plain.questions as Record<string, unknown>)[key];
      const kind = kindOf(entry, complainUnder(path));
      if (!kind || !fits(questionSchemas[kind], entry, complainUnder(path))) continue;
      const lineOf = (...rest: Path): number => yaml.lineOf([...path, ...rest]);
      const written = { key, kind, entry: entry as QuestionEntry, criteria: ordered.get('criteria'), lineOf };
      questions.push(buildQuestion(written, file, complainUnder(path)));
    }
    if (problems.length === 0) checkFile(file, questions, complain);
    if (problems.length === 0) return { source, model: file.model, stateFields: file.state_fields, questions };
  } else if (problems.length === 0) {
    complain([], 'a question file starts with "questions:", and then has a name for each question.');
  }
  throw new QuestionFileError(
    source,
    problems.sort((a, b) => a.line - b.line),
  );
}

function kindOf(entry: unknown, complain: Complain): Kind | undefined {
  const { kind, type } = isObject(entry) ? entry : { kind: undefined, type: undefined };
  const given = kind ?? type;
  const path = [kind === undefined ? 'type' : 'kind'];
  if (typeof given !== 'string') {
    const misspelt = Object.keys(isObject(entry) ? entry : {}).find((key) => didYouMean(key, ['kind', 'type']));
    complain([], `needs a kind (${KINDS.join(', ')}).${misspelt ? ` Is "${misspelt}" meant to be "kind"?` : ''}`);
  } else if (!KINDS.includes(given as Kind)) {
    complain(path, `is "${given}". Use noul (yes/no), choice, score or pairwise.${didYouMean(given, KINDS)}`);
  } else return given as Kind;
  return undefined;
}

function fits(schema: z.ZodMiniObject, value: unknown, complain: Complain): boolean {
  const issues = schema.safeParse(value, { reportInput: true, jitless: true }).error?.issues ?? [];
  for (const issue of issues) describe(issue, Object.keys(schema.shape), complain);
  return issues.length === 0;
}

function describe(issue: z.core.$ZodIssue, validKeys: readonly string[], complain: Complain): void {
  const { path } = issue;
  if (issue.code === 'unrecognized_keys') {
    for (const key of issue.keys) complain([...path, key], whyUnknown(key, path, validKeys));
  } else if (issue.input === undefined) {
    complain(path, 'is missing.');
  } else if (issue.code === 'invalid_value' && issue.message.startsWith('Invalid')) {
    complain(path, `must be one of ${issue.values.join(', ')}.`);
  } else if (issue.code === 'invalid_union') {
    // A branch that failed only further in had the right shape, so its complaint is the useful one.
    const inner = issue.errors.find((branch) => branch.every((fault) => fault.path.length > 0));
    if (!inner)
      complain(
        path,
        issue.message === 'Invalid input' ? 'must be text, or {description: …, score: …}.' : `${issue.message}.`,
      );
    for (const fault of inner ?? []) describe({ ...fault, path: [...path, ...fault.path] }, validKeys, complain);
  } else {
    const isBarePlaceholder = isObject(issue.input) && issue.message === 'must be text';
    complain(path, `${issue.message}.${isBarePlaceholder ? ' Put quotes around a text with {{ or ": " in it.' : ''}`);
  }
}

function whyUnknown(key: string, path: Path, validKeys: readonly string[]): string {
  if (path.length > 0) {
    const [isLevel, isJudge] = [path[0] === 'criteria' && path.length > 1, path[0] !== 'criteria'];
    return `is not a key here. Use ${isJudge ? 'model and route' : isLevel ? 'description and score' : 'true and false'}.`;
  }
  const kinds = KINDS.filter((kind) => Object.hasOwn(questionSchemas[kind].shape, key));
  if (kinds.length > 0) return `does nothing here: it belongs on a ${kinds.join(' or ')} question. Remove it.`;
  return `is not a known key.${didYouMean(key, validKeys) || ` The keys are ${validKeys.join(', ')}.`}`;
}
