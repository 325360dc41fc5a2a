import { dot } from '../vectors.js';

/** The terms that a head has weights for, as hashes, so that a model's folder holds none of the rows' words. */
export interface Vocabulary {
  readonly terms: Uint32Array;
  /** Each term's inverse document frequency, and last that of a term never seen. */
  readonly rarities: Float32Array;
}

/** A row as numbers. Its columns are a constant, the embedding, and then the vocabulary. */
export interface Features {
  /** The constant and the embedding. */
  readonly dense: Float32Array;
  /** The columns of the terms that the row has. */
  readonly columns: Int32Array;
  readonly values: Float32Array;
  readonly squaredLength: number;
}

const HASH_BITS = 22;
const MOST_TERMS = 100_000;
const GRAM_LENGTH = 4;
/** The length of a row's terms as a vector, against 1 for its embedding. */
const TERMS_WEIGHT = 0.7;

const WORD = /[\p{L}\p{N}\p{M}]+|\S/gu;
const [WORD_SEED, GRAM_SEED, FNV_PRIME] = [0x811c9dc5, 0x2545f491, 0x01000193];

/** The commonest terms of the texts. */
export class TermCounter {
  readonly #counts = new Uint32Array(2 ** HASH_BITS);
  #texts = 0;

  add(text: string): void {
    for (const term of termsOf(text).keys()) this.#counts[term] = (this.#counts[term] as number) + 1;
    this.#texts++;
  }

  vocabulary(): Vocabulary {
    const countOf = (term: number): number => this.#counts[term] as number;
    const seen: number[] = [];
    this.#counts.forEach((count, term) => count > 0 && seen.push(term));
    const terms = seen.sort((a, b) => countOf(b) - countOf(a)).slice(0, MOST_TERMS);
    const rarities = [...terms.map(countOf), 1].map((count) => 1 + Math.log((1 + this.#texts) / (1 + count)));
    return { terms: Uint32Array.from(terms), rarities: Float32Array.from(rarities) };
  }
}

export function columnCount(embeddingWidth: number, termCount: number): number {
  return embeddingWidth + 1 + termCount;
}

export function featureMaker({ terms, rarities }: Vocabulary): (text: string, embedding: Float32Array) => Features {
  const positions = new Map(Array.from(terms, (term, at) => [term, at]));
  return (text, embedding) => {
    const counts = termsOf(text);
    const dense = new Float32Array(columnCount(embedding.length, 0)).fill(1);
    dense.set(embedding, 1);
    const columns: number[] = [];
    const raw: number[] = [];
    // Unknown terms count towards the length, which makes an answer on unfamiliar words less sure.
    let squares = 0;
    for (const [term, count] of counts) {
      const position = positions.get(term);
      const value = (1 + Math.log(count)) * (rarities[position ?? terms.length] as number);
      squares += value ** 2;
      if (position === undefined) continue;
      columns.push(dense.length + position);
      raw.push(value);
    }
    const values = new Float32Array(raw.map((value) => (value * TERMS_WEIGHT) / Math.sqrt(squares)));
    return { dense, columns: new Int32Array(columns), values, squaredLength: dot(dense, dense) + dot(values, values) };
  };
}

/** How often a text has each word, each pair of words, and each run of characters in a word. */
function termsOf(text: string): Map<number, number> {
  const counts = new Map<number, number>();
  const add = (hash: number): void => {
    const term = Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) >>> (32 - HASH_BITS);
    counts.set(term, (counts.get(term) ?? 0) + 1);
  };
  let previous: number | undefined;
  for (const word of text.normalize('NFKC').toLowerCase().match(WORD) ?? []) {
    const padded = ` ${word} `;
    if (previous !== undefined) add(hashOf(padded, 0, padded.length, previous));
    previous = hashOf(padded, 0, padded.length, WORD_SEED);
    add(previous);
    for (let to = GRAM_LENGTH; to <= padded.length; to++) add(hashOf(padded, to - GRAM_LENGTH, to, GRAM_SEED));
  }
  return counts;
}

function hashOf(text: string, from: number, to: number, seed: number): number {
  let hash = seed;
  for (let at = from; at < to; at++) hash = Math.imul(hash ^ text.charCodeAt(at), FNV_PRIME);
  return hash;
}
