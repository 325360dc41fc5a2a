import { createHash } from 'node:crypto';
import type { WireQuestion } from '../../run/model.js';
import { addScaled } from '../vectors.js';
import type { Features, Vocabulary } from './features.js';

/** What is learnt for one question. Plain data. */
export interface Head extends Vocabulary {
  readonly key: string;
  /** A digest of the question as it was at training. */
  readonly fingerprint: string;
  /** The fields that the examples had. Empty when the rows were bare texts. */
  readonly fields: readonly string[];
  readonly labelCount: number;
  /** For each column of the features, a weight for each label. */
  readonly weights: Float32Array;
}

export function fingerprintOf({ type, instructions, options }: WireQuestion): string {
  const wording = [type, instructions, options.map(({ name, description }) => [name, description])];
  return createHash('sha256').update(JSON.stringify(wording)).digest('hex').slice(0, 16);
}

/** Why these heads cannot answer a question, or undefined when they can. */
export function mismatchOf(heads: readonly Head[], question: WireQuestion, folder: string): string | undefined {
  const { key } = question;
  const head = heads.find((each) => each.key === key);
  if (head?.fingerprint === fingerprintOf(question)) return undefined;
  return head
    ? `The question ${key} has changed since ${folder} was trained. Put back its kind, instructions and criteria, or run classifyq train again.`
    : `${folder} was trained for ${heads.map((each) => each.key).join(', ')}, not for ${key}. Give ${key} a gold field and run classifyq train again, or ask it of another model.`;
}

export function logitsOf(weights: Float32Array, labelCount: number, { dense, columns, values }: Features): number[] {
  const logits = new Float32Array(labelCount);
  for (let at = 0; at < dense.length; at++) addScaled(logits, weights, dense[at] as number, at * labelCount);
  for (let at = 0; at < columns.length; at++) {
    addScaled(logits, weights, values[at] as number, (columns[at] as number) * labelCount);
  }
  return Array.from(logits);
}
