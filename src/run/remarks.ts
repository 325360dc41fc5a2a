import type { LabelRecord } from '../rows/record.js';
import { dollars, percent, plural } from '../text.js';
import { type Answered, addUsage, FREE, type Usage } from './model.js';
import type { Seat } from './seat.js';

const MONTH_MS = 30 * 86_400_000;

/** Collects what the closing summary should say besides its counts. */
export class Remarks {
  mediaRows = 0;
  readonly #versions = new Map<Seat, Set<string>>();
  readonly #staleAliases = new Set<Seat>();
  readonly #staleBefore = Date.now() - MONTH_MS;
  readonly #hasEscalation: boolean;
  #rows = 0;
  #tooLongRows = 0;
  #truncatedRows = 0;
  #escalatedRows = 0;
  #escalationUsage = FREE;

  constructor(hasEscalation: boolean) {
    this.#hasEscalation = hasEscalation;
  }

  /** Whether any row has had an answer, if only from the cache. */
  get hasAnswers(): boolean {
    return this.#versions.size > 0;
  }

  noteAnswer(seat: Seat, { model, cachedAt }: Answered): void {
    if (!this.#versions.get(seat)?.add(model)) this.#versions.set(seat, new Set([model]));
    if (cachedAt !== undefined && cachedAt < this.#staleBefore && isAlias(seat, model)) this.#staleAliases.add(seat);
  }

  noteEscalation(usage: Usage): void {
    this.#escalatedRows++;
    this.#escalationUsage = addUsage(this.#escalationUsage, usage);
  }

  noteRecord({ answers }: LabelRecord): void {
    const all = Object.values(answers);
    this.#rows++;
    if (all.some(({ skipped }) => skipped === 'too_long')) this.#tooLongRows++;
    if (all.some(({ truncated }) => truncated)) this.#truncatedRows++;
  }

  sentences(): string[] {
    const { cost } = this.#escalationUsage;
    const share = percent(Math.min(1, this.#escalatedRows / this.#rows));
    return [
      this.#hasEscalation &&
        this.#rows > 0 &&
        `Escalated ${plural(this.#escalatedRows, 'row')} (${share}), at ${cost === null ? 'an unknown cost' : `a cost of ${dollars(cost)}`}.`,
      this.#tooLongRows > 0 &&
        `Skipped as too long for the model: ${plural(this.#tooLongRows, 'row')}. Send fewer fields, or add --truncate.`,
      this.#truncatedRows > 0 && `Truncated to their start and end: ${plural(this.#truncatedRows, 'row')}.`,
      this.mediaRows > 0 &&
        `Only text is sent: images, audio and files were left out of ${plural(this.mediaRows, 'row')}.`,
      ...[...this.#versions].map(
        ([{ name }, versions]) =>
          versions.size > 1 &&
          `This run mixed versions of ${name}: ${[...versions].sort().join(', ')}. Pin one with -m, or use --refresh.`,
      ),
      ...[...this.#staleAliases].map(
        ({ name }) =>
          `Some cached answers of ${name} are over a month old, and that name moves. --refresh 30d asks them again.`,
      ),
    ].filter((sentence) => sentence !== false);
  }
}

function isAlias({ route, model }: Seat, reported: string): boolean {
  return route !== 'local' && (/latest|preview/.test(model) || reported !== model);
}
