import type { Request } from '../../run/model.js';
import type { Judgement } from '../answers.js';
import type { Encoder } from '../encoder.js';
import type { Entailer } from '../entailer.js';
import { stateText } from '../state-text.js';
import { softmax } from '../vectors.js';
import { statementsOf } from './statements.js';

/** Answers questions with no examples. */
export class ZeroShot {
  constructor(
    private readonly entailer: Entailer | undefined,
    readonly loadEncoder: (() => Promise<Encoder>) | undefined,
  ) {}

  async answer(requests: readonly Request[]): Promise<Judgement[][]> {
    if (!this.entailer) throw new Error('Choose an entailment model.');
    const claims = requests.flatMap(({ state, questions }) =>
      questions.map((question) => ({ text: stateText(JSON.parse(state)), statements: statementsOf(question) })),
    );
    const odds = await this.entailer.judge(claims);
    return requests.map(({ questions }) =>
      odds.splice(0, questions.length).map((each, at) => softmax(questions[at]?.type === 'noul' ? [...each, 0] : each)),
    );
  }
}
