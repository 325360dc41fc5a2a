import type { Vote } from '../../verdicts/answer.js';
import type { Basics, JuryFigures, PairFigures } from '../figures.js';
import { Alpha } from '../metrics/alpha.js';
import { Mean, ratio, sum } from '../metrics/arithmetic.js';
import { accuracyInterval } from '../metrics/significance.js';
import type { VerdictReader } from '../verdict.js';

interface Judge {
  readonly statuses: Record<Vote['status'], number>;
  readonly right: Mean;
  readonly flipped: Mean;
}

/** The votes behind a question's answers. Split rows count too: leaving them out would overstate agreement. */
export class JuryTally {
  readonly #judges = new Map<string, Judge>();
  readonly #agreement = new Mean();
  readonly #alpha: Alpha;
  readonly #flipped = new Mean();
  readonly #firstShown = new Mean();

  constructor(private readonly reader: VerdictReader) {
    this.#alpha = new Alpha(reader.question.kind === 'score' ? 'interval' : 'nominal');
  }

  get hasVotes(): boolean {
    return this.#judges.size > 0;
  }

  add(votes: readonly Vote[], gold: number | undefined, index: number): void {
    const { kind, scores } = this.reader.question;
    const positions: number[] = [];
    const values: number[] = [];
    for (const vote of votes) {
      const judge = this.#judge(vote.model);
      judge.statuses[vote.status] += 1;
      judge.flipped.add(vote.flipped);
      this.#flipped.add(vote.flipped);
      if (vote.flipped !== undefined) this.#addSides(vote);
      if (vote.status !== 'decisive' || vote.label === null) continue;
      const position = this.reader.positionOf(vote.label, index);
      positions.push(position);
      values.push(kind === 'score' ? (vote.value ?? scores[position] ?? 0) : position);
      if (gold !== undefined) judge.right.add(position === gold);
    }
    this.#alpha.add(values);
    if (positions.length < 2) return;
    const commonest = Math.max(...positions.map((a) => sum(positions, (b) => Number(a === b))));
    this.#agreement.add(commonest / positions.length);
  }

  figures(goldIsUsable: boolean): JuryFigures {
    const judges = [...this.#judges].map(([model, { statuses, right, flipped }]) => ({
      model,
      ...statuses,
      n_gold: goldIsUsable ? right.n : 0,
      accuracy: goldIsUsable ? right.value : null,
      position_bias: flipped.value,
    }));
    return { agreement: this.#agreement.value, alpha: this.#alpha.value, judges };
  }

  pairFigures({ a = 0, b = 0 }: Basics['counts']): PairFigures {
    return {
      win_rate: { a: ratio(a, a + b), b: ratio(b, a + b) },
      win_rate_interval: { a: accuracyInterval(a, a + b), b: accuracyInterval(b, a + b) },
      position_bias: this.#flipped.value,
      first_shown_rate: this.#firstShown.value,
    };
  }

  #addSides({ repetitions, swapped = [] }: Vote): void {
    for (const call of [...repetitions, ...swapped]) {
      const side = call?.choice ?? call?.verdict;
      if (side === 'a' || side === 'b') this.#firstShown.add(side === 'a');
    }
  }

  #judge(model: string): Judge {
    const judge = this.#judges.get(model) ?? {
      statuses: { decisive: 0, abstained: 0, failed: 0 },
      right: new Mean(),
      flipped: new Mean(),
    };
    this.#judges.set(model, judge);
    return judge;
  }
}
