import { Tokenizer } from '@huggingface/tokenizers';
import { type Checkpoint, readJson, TOKENIZER, TOKENIZER_CONFIG } from './checkpoint.js';
import type { Sequence } from './network/network.js';

interface Layout {
  tokens: string[];
  token_type_ids?: number[];
}

const PLACES = ['\0first', '\0second'];

/** Turns text into what a network reads. Texts are split once and can then be put together in many pairs. */
export class Tokens {
  readonly #tokenizer: Tokenizer;

  constructor({ folder }: Checkpoint) {
    this.#tokenizer = new Tokenizer(readJson(folder, TOKENIZER) ?? {}, readJson(folder, TOKENIZER_CONFIG) ?? {});
  }

  of(text: string): number[] {
    return this.#tokenizer.encode(text, { add_special_tokens: false }).ids;
  }

  /** One text or a pair, with the model's own marks around them. */
  sequence(...texts: (readonly number[])[]): Sequence {
    const [first, second] = texts.map((_, at) => PLACES.slice(at, at + 1)) as [string[], string[]?];
    const layout: Layout | undefined = this.#tokenizer.post_processor?.post_process(first, second ?? null, true);
    const sequence = { ids: [] as number[], types: [] as number[] };
    (layout?.tokens ?? PLACES.slice(0, texts.length)).forEach((token, at) => {
      for (const id of texts[PLACES.indexOf(token)] ?? [this.#tokenizer.token_to_id(token) as number]) {
        sequence.ids.push(id);
        sequence.types.push(layout?.token_type_ids?.[at] ?? 0);
      }
    });
    return sequence;
  }
}

/** Covers `ids` with the fewest pieces of one length, at most `room`, that share at least `overlap` with the next. */
export function piecesOf(ids: readonly number[], room: number, overlap = 0): (readonly number[])[] {
  if (ids.length <= room) return [ids];
  const count = Math.ceil((ids.length - overlap) / (room - overlap));
  const size = Math.ceil((ids.length - overlap) / count) + overlap;
  return Array.from({ length: count }, (_, piece) => {
    const from = Math.round((piece * (ids.length - size)) / (count - 1));
    return ids.slice(from, from + size);
  });
}
