import type { Request, WireQuestion } from '../../run/model.js';
import type { Judgement } from '../answers.js';
import type { Encoder } from '../encoder.js';
import type { Entailer } from '../entailer.js';
import { isOneText, stateText } from '../state-text.js';
import { dot } from '../vectors.js';
import { bySimilarity, type Inquiry, inquiryOf } from './evidence.js';
import { type Wording, wordingOf } from './statements.js';

interface Ask {
  readonly state: unknown;
  readonly wording: Wording;
}

/** Answers questions with no examples, by entailment and by likeness of meaning, or by whichever of the two it has. */
export class ZeroShot {
  readonly #wordings = new Map<string, Wording>();
  readonly #labelVectors = new Map<Wording, Float32Array[]>();
  #encoder: Encoder | undefined;

  constructor(
    private readonly entailer: Entailer | undefined,
    private readonly loadEncoder: (() => Promise<Encoder>) | undefined,
  ) {}

  async answer(requests: readonly Request[]): Promise<Judgement[][]> {
    const asks = requests.flatMap((request) => {
      const state: unknown = JSON.parse(request.state);
      return request.questions.map((question) => ({ state, wording: this.#wordingOf(question, isOneText(state)) }));
    });
    const similarities = await this.#similarities(asks);
    const judgements = this.entailer
      ? await judge(
          this.entailer,
          asks.map(({ wording, state }, at) => inquiryOf(wording, state, similarities[at])),
        )
      : similarities.map((each) => bySimilarity(each ?? []));
    return requests.map(({ questions }) => judgements.splice(0, questions.length));
  }

  #wordingOf(question: WireQuestion, isOne: boolean): Wording {
    const key = JSON.stringify([question, isOne]);
    const wording = this.#wordings.get(key) ?? wordingOf(question, isOne);
    this.#wordings.set(key, wording);
    return wording;
  }

  async #similarities(asks: readonly Ask[]): Promise<(number[] | undefined)[]> {
    const compared = asks.filter(({ wording: { type } }) => type === 'choice' || type === 'score' || !this.entailer);
    if (compared.length === 0 || !this.loadEncoder) return [];
    const encoder = (this.#encoder ??= await this.loadEncoder());
    for (const { wording } of compared) {
      if (!this.#labelVectors.has(wording))
        this.#labelVectors.set(wording, await encoder.embed(wording.labels.map(({ text }) => text)));
    }
    const states = [...new Set(compared.map(({ state }) => state))];
    const vectors = await encoder.embed(states.map(stateText));
    return asks.map(({ state, wording }) =>
      this.#labelVectors.get(wording)?.map((label) => dot(label, vectors[states.indexOf(state)] as Float32Array)),
    );
  }
}

async function judge(entailer: Entailer, inquiries: readonly Inquiry[]): Promise<Judgement[]> {
  const odds = await entailer.judge(inquiries.flatMap(({ claims }) => claims));
  return inquiries.map(({ claims, conclude }) => conclude(odds.splice(0, claims.length).flat()));
}
