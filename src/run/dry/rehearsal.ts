import { Describer } from '../../providers/describe.js';
import { defaultModel, hostedModel, isLocal, type Target } from '../../providers/target.js';
import type { QuestionSet } from '../../questions/question.js';
import { Row } from '../../rows/row.js';
import { openingLine, settingWarnings, stateWarnings } from '../advice.js';
import { Store, storePath } from '../cache/store.js';
import { type Rows, takeIn, toSource } from '../intake.js';
import type { Request } from '../model.js';
import type { Settings } from '../options.js';
import { canPack, dealPacks, PACKS_IN_WINDOW, packRequest, requirePackable, signatureOf } from '../pack/layout.js';
import { type Plan, planOf, rosterOf } from '../plan.js';
import { localSeat, type Seat, withPrice } from '../seat.js';
import type { Selection } from '../state.js';

/** A run as far as it can be known with no key and no network. */
export interface Rehearsal {
  readonly plan: Plan;
  /** A local seat has none. */
  readonly targets: ReadonlyMap<Seat, Target | undefined>;
  /** Without rows, one sample. */
  readonly batches: AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>;
  readonly hasRows: boolean;
  readonly opening: string;
  readonly warnings: readonly string[];
}

export interface Dispatch {
  readonly seat: Seat;
  readonly request: Request;
}

export async function rehearse(rows: Rows, set: QuestionSet, settings: Settings): Promise<Rehearsal> {
  const { env, notify, packSize } = settings;
  const roster = rosterOf(set, settings, defaultModel(env, false));
  let store: Promise<Store | undefined> | undefined;
  const notes = (): Promise<Store | undefined> => (store ??= Store.openIfPresent(storePath(settings)));
  const describer = new Describer({ http: undefined, notes, notify });
  const described = await Promise.all(
    roster.seats.map(async ({ judge }) =>
      isLocal(judge.model)
        ? { seat: localSeat(judge.model, ''), target: undefined }
        : describer.describe(judge, hostedModel(judge, env)),
    ),
  );
  (await store)?.close();
  const seats = withPrice(
    described.map(({ seat }) => seat),
    settings.price,
  );
  if (packSize) requirePackable(seats);
  const plan = planOf(roster, seats);

  const source = toSource(rows);
  const selections = roster.entries.map(({ selection }) => selection);
  const intake = await takeIn(source.batches()[Symbol.asyncIterator](), selections, source.columns !== undefined);
  const hasRows = intake.firstRows.length > 0;
  const firstRows = hasRows ? intake.firstRows : [sampleRow(selections)];
  return {
    plan,
    targets: new Map(seats.map((seat, at) => [seat, described[at]?.target])),
    batches: hasRows ? intake.batches : [firstRows],
    hasRows,
    opening: openingLine(plan, firstRows),
    warnings: [...settingWarnings(set, plan, settings), ...(hasRows ? stateWarnings(plan, firstRows) : [])],
  };
}

/** Packs requests as a run would if its input never paused. */
export class DryPacker {
  readonly #size: number | undefined;
  readonly #windows = new Map<string, Dispatch[]>();

  constructor(size: number | undefined) {
    this.#size = size;
  }

  /** The requests that can go now. */
  add(dispatch: Dispatch): Dispatch[] {
    const { seat, request } = dispatch;
    if (!this.#size || !canPack(seat)) return [dispatch];
    const key = `${seat.name} ${signatureOf(request)}`;
    const window = this.#windows.get(key) ?? [];
    this.#windows.set(key, window);
    return window.push(dispatch) < this.#size * PACKS_IN_WINDOW ? [] : this.#deal(window);
  }

  end(): Dispatch[] {
    return [...this.#windows.values()].flatMap((window) => this.#deal(window));
  }

  #deal(window: Dispatch[]): Dispatch[] {
    const seat = window[0]?.seat;
    if (!seat) return [];
    return dealPacks(window.splice(0), this.#size as number, seat).map((pack) => ({
      seat,
      request: packRequest(pack.map(({ request }) => request)),
    }));
  }
}

function sampleRow(selections: readonly Selection[]): Row {
  const names = selections.flatMap(({ fields = [] }) => fields.map(({ name }) => name));
  return Row.of(
    names.length > 0 ? Object.fromEntries(names.map((name) => [name, `A sample of ${name}.`])) : 'A sample text.',
  );
}
