import type { Ora } from 'ora';
import type { RowSource } from '../rows/row.js';
import type { Run } from '../run/label.js';
import { dollars, duration, grouped, plural, printable } from '../text.js';
import type { Voice } from './say.js';
import { openSpinner } from './spinner.js';

const TICK_MS = 250;
const TICKS_IN_RATE = 60;

/** One changing line on a terminal, and nothing in a pipe. */
export class Progress {
  readonly #isQuiet: boolean;
  #spinner: Ora | undefined;
  #timer: NodeJS.Timeout | undefined;
  #override: string | undefined;

  constructor({ quiet }: Voice) {
    this.#isQuiet = quiet ?? false;
  }

  async follow(run: Run, source: RowSource): Promise<void> {
    const spinner = this.#isQuiet ? undefined : await openSpinner({ interval: TICK_MS / 2 });
    if (!spinner) return;
    const history: { rows: number; seconds: number }[] = [{ rows: 0, seconds: 0 }];
    this.#spinner = spinner;
    this.#timer = setInterval(() => {
      const { rows, failed, cost, seconds } = run.summary;
      const [since = { rows, seconds }] = history;
      if (history.push({ rows, seconds }) > TICKS_IN_RATE) history.shift();
      const rate = (rows - since.rows) / (seconds - since.seconds) || 0;
      const total = source.expectedRows === undefined ? undefined : Math.max(rows, source.expectedRows);
      const parts = [
        total === undefined ? plural(rows, 'row') : `${grouped(rows)} of ${plural(total, 'row')}`,
        `${rate < 10 ? rate.toFixed(1) : grouped(rate)}/s`,
        total !== undefined && rate > 0 && `${duration((total - rows) / rate)} left`,
        `${grouped(failed)} failed`,
        cost !== null && dollars(cost),
      ];
      spinner.text = this.#override ?? parts.filter(Boolean).join(' · ');
      if (!spinner.isSpinning) spinner.start();
    }, TICK_MS);
  }

  /** Shows a text in place of the counts, until it is called with none. */
  show(text: string | undefined): void {
    this.#override = text && printable(text);
  }

  stop(): void {
    clearInterval(this.#timer);
    if (this.#spinner?.isSpinning) this.#spinner.stop();
  }
}
