import type { WireQuestion } from '../../run/model.js';
import type { Checkpoint } from '../checkpoint.js';
import { OVERLAP } from '../defaults.js';
import { Tokens } from '../tokens.js';
import { wordingOf } from './statements.js';

/** Tokens that a statement must leave, for a useful piece of the row and the marks around the two. */
const LEAST_ROOM = 2 * OVERLAP + 4;

/** Why a pretrained model cannot answer a question, or undefined when it can. */
export function objectionOf(id: string, model: Checkpoint, question: WireQuestion): string | undefined {
  if (model.entailment === undefined) {
    const { type, labels } = wordingOf(question, true);
    if (type === 'choice' || labels.length >= 2) return undefined;
    return `${id} is a sentence encoder, which can only compare a row with labels, so it cannot answer ${question.key}. Use -m local; for a yes/no question, criteria for both true and false will do.`;
  }
  const most = model.window - LEAST_ROOM;
  // A token is at least a byte, and the tokenizer is slow to load.
  const suspects = [wordingOf(question, true), wordingOf(question, false)]
    .flatMap(({ statement, labels }) => [statement, ...labels.map((label) => label.statement)])
    .filter((statement) => Buffer.byteLength(statement) >= most);
  if (suspects.length === 0) return undefined;
  const tokens = new Tokens(model);
  const overlong = suspects.find((statement) => tokens.of(statement).length > most);
  return (
    overlong &&
    `In ${question.key}, "${overlong.slice(0, 60)}…" leaves the local model no room for the row. Shorten it to a sentence or two.`
  );
}
