import { count, denoise, sum, total } from './arithmetic.js';

/** Krippendorff's alpha, one row's votes at a time: between labels (nominal) or between numbers (interval). */
export class Alpha {
  #disagreement = 0;
  #n = 0;
  #sum = 0;
  #squares = 0;
  readonly #labels = new Map<number, number>();

  constructor(private readonly scale: 'nominal' | 'interval') {}

  add(votes: readonly number[]): void {
    if (votes.length < 2) return;
    const isNominal = this.scale === 'nominal';
    const distances = sum(votes, (a) => sum(votes, (b) => (isNominal ? Number(a !== b) : (a - b) ** 2)));
    this.#disagreement += distances / (votes.length - 1);
    this.#n += votes.length;
    this.#sum += total(votes);
    this.#squares += sum(votes, (vote) => vote ** 2);
    if (isNominal) for (const vote of votes) count(this.#labels, vote);
  }

  /** Null when all votes are the same, as agreement by chance is then complete. */
  get value(): number | null {
    const n = this.#n;
    const byChance =
      this.scale === 'nominal'
        ? n ** 2 - sum([...this.#labels.values()], (votes) => votes ** 2)
        : 2 * (n * this.#squares - this.#sum ** 2);
    return byChance <= n ** 2 * 1e-10 ? null : denoise(1 - (this.#disagreement * (n - 1)) / byChance);
  }
}
