import { percent, plural } from '../../text.js';
import { idsOf } from '../cache/keys.js';
import type { Notes } from '../cache/store.js';
import type { Halt } from '../halt.js';
import type { Model, Outcome, Request } from '../model.js';
import type { Notify } from '../options.js';
import type { Seat } from '../seat.js';
import { AUDIT_ROWS, agreementOf, FEWEST_ROWS_TO_AUDIT, LEAST_AGREEMENT, type Trial } from './audit.js';
import { dealPacks, PACKS_IN_WINDOW, signatureOf } from './layout.js';
import { alsoPaying, sendPack } from './send.js';

export interface PackOptions {
  readonly seat: Seat;
  readonly size: number;
  readonly expectedRows: () => number | undefined;
  /** Stands for the input, so that a resumed run knows its audit, and another file gets its own. */
  readonly inputKey: string;
  readonly notes: Notes;
  readonly halt: Halt;
  readonly notify: Notify;
}

interface Waiting {
  readonly request: Request;
  readonly resolve: (outcome: Outcome | Promise<Outcome>) => void;
}

const PATIENCE_MS = 50;

/** Puts several rows in each request. */
export function packed(model: Model, options: PackOptions): Model {
  const pools = new Map<string, Pool>();
  const load = { open: 0 };
  const counted: Model = {
    ask(request) {
      load.open++;
      return model.ask(request).finally(() => load.open--);
    },
    capacity: () => model.capacity(),
  };
  return {
    ask(request) {
      const signature = signatureOf(request);
      const pool = pools.get(signature) ?? new Pool(counted, options, () => load.open < model.capacity() / 2);
      pools.set(signature, pool);
      return pool.add(request);
    },
    capacity: () => (model.capacity() + PACKS_IN_WINDOW) * options.size,
  };
}

/** The rows that wait to be asked the same questions. */
class Pool {
  readonly #model: Model;
  readonly #options: PackOptions;
  readonly #hasRoom: () => boolean;
  #waiting: Waiting[] = [];
  #seen = 0;
  #timer: NodeJS.Timeout | undefined;
  /** Whether packing passed its audit, once that has begun. */
  #isSound: Promise<boolean> | undefined;

  constructor(model: Model, options: PackOptions, hasRoom: () => boolean) {
    this.#model = model;
    this.#options = options;
    this.#hasRoom = hasRoom;
  }

  add(request: Request): Promise<Outcome> {
    this.#seen++;
    return new Promise((resolve) => {
      if (this.#waiting.push({ request, resolve }) >= this.#options.size * PACKS_IN_WINDOW) void this.#flush();
      else this.#timer ??= setInterval(() => this.#flushIfWanted(), PATIENCE_MS);
    });
  }

  /** While earlier packs keep the service busy, waiting for more rows costs nothing. */
  #flushIfWanted(): void {
    if (this.#hasRoom() || this.#options.halt.failure) void this.#flush();
  }

  async #flush(): Promise<void> {
    const { size, seat } = this.#options;
    clearInterval(this.#timer);
    this.#timer = undefined;
    const packs = dealPacks(this.#waiting.splice(0), size, seat);
    this.#isSound ??= this.#auditOf(packs);
    const isPacking = (await this.#isSound) ?? true;
    for (const pack of isPacking ? packs : packs.flat().map((item) => [item])) {
      sendPack(
        this.#model,
        pack.map(({ request }) => request),
      ).forEach((outcome, at) => pack[at]?.resolve(outcome));
    }
  }

  /** Takes the packs that it asks out of the list. Gives nothing while the run is too small to tell. */
  #auditOf(packs: Waiting[][]): Promise<boolean> | undefined {
    const { seat, size, inputKey, notes, expectedRows } = this.#options;
    const rows = packs.flat();
    const noteKey = [
      'audit',
      seat.endpoint,
      seat.model,
      size,
      inputKey,
      ...idsOf(rows[0]?.request.questions ?? []),
    ].join(' ');
    const known = notes.note(noteKey) as number | undefined;
    if (known !== undefined) return Promise.resolve(this.#judge(known, 'in an earlier run'));
    const isLarge = Math.max(this.#seen, expectedRows() ?? 0) >= FEWEST_ROWS_TO_AUDIT;
    if (!isLarge || packs.length === rows.length || rows.length < Math.min(AUDIT_ROWS, size)) return undefined;

    const sample: Waiting[][] = [];
    for (let left = Math.max(AUDIT_ROWS, size); left > 0 && packs.length > 0; ) {
      const pack = packs.shift() as Waiting[];
      if (pack.length > left) packs.push(pack.splice(left));
      left -= pack.length;
      sample.push(pack);
    }
    return this.#audit(sample).then((agreement) => {
      if (agreement === undefined || this.#options.halt.failure) return true;
      notes.setNote(noteKey, agreement);
      return this.#judge(agreement, `on ${plural(sample.flat().length, 'row')}`);
    });
  }

  async #audit(sample: readonly Waiting[][]): Promise<number | undefined> {
    const together = sample.flatMap((pack) =>
      sendPack(
        this.#model,
        pack.map(({ request }) => request),
      ),
    );
    const trials = sample.flat().map(async ({ request, resolve }, at): Promise<Trial[]> => {
      const inPack = await (together[at] as Promise<Outcome>);
      // A row that was split off has been asked alone already.
      const alone =
        inPack.results.some((result) => !result.failure && result.isPacked) && (await this.#model.ask(request));
      resolve(alone && !alone.failure ? alsoPaying(alone, inPack.usage) : inPack);
      return alone ? [{ alone, inPack }] : [];
    });
    return agreementOf((await Promise.all(trials)).flat());
  }

  #judge(agreement: number, when: string): boolean {
    const { notify, seat } = this.#options;
    const finding = `Packed and single answers of ${seat.name} agreed ${percent(agreement)} of the time ${when}.`;
    if (agreement >= LEAST_AGREEMENT) notify(finding, 'info');
    else notify(`${finding} That is under ${percent(LEAST_AGREEMENT)}, so the run goes on unpacked.`, 'warning');
    return agreement >= LEAST_AGREEMENT;
  }
}
