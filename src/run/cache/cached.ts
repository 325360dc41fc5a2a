import { type Answered, FREE, type Model, type Outcome, type RawAnswer, type Request, type Result } from '../model.js';
import type { Seat } from '../seat.js';
import type { Journal } from './journal.js';
import { idsOf, seal, stateKey, unseal } from './keys.js';
import type { Entry } from './store.js';

/** Which stored answers a run may use. */
export interface Acceptance {
  readonly seat: Seat;
  readonly freshAfter: number;
  readonly acceptsPacked: boolean;
}

// Enough open rows to make a lookup worth its query.
const LOOKUP_BATCH = 256;

/** Answers from the store what it can, asks once for what is in flight, and commits what it buys before passing it on. */
export function cached(model: Model, journal: Journal, acceptance: Acceptance): Model {
  const { seat } = acceptance;
  const inFlight = new Map<string, { ids: readonly string[]; outcome: Promise<Outcome> }>();
  let followers = 0;

  function ask(request: Request): Promise<Outcome> {
    const key = stateKey(seat, request);
    const leader = inFlight.get(key);
    if (leader) return follow(leader.outcome, leader.ids, request);
    const outcome = lead(key, request);
    inFlight.set(key, { ids: idsOf(request.questions), outcome });
    return outcome;
  }

  async function follow(leader: Promise<Outcome>, leaderIds: readonly string[], request: Request): Promise<Outcome> {
    followers++;
    const { results, failure } = await leader;
    followers--;
    const shared = idsOf(request.questions).map((id) => results[leaderIds.indexOf(id)]);
    if (!shared.every((result) => result !== undefined)) return ask(request);
    const now = Date.now();
    return {
      results: shared.map((result) => (result.failure ? result : { cachedAt: now, ...result })),
      usage: FREE,
      failure,
    };
  }

  async function lead(key: string, request: Request): Promise<Outcome> {
    const found = storedResults(await journal.read(key), request, acceptance);
    const missing = missingPart(request, found);
    if (!missing) {
      inFlight.delete(key);
      return { results: found as Result[], usage: FREE };
    }
    const outcome = await model.ask(missing);
    const entry = entryOf(key, missing, outcome, seat);
    if (entry) await journal.write(entry);
    inFlight.delete(key);
    if (missing === request) return outcome;
    const asked = idsOf(missing.questions);
    const results = idsOf(request.questions).map(
      (id, at) => found[at] ?? (outcome.results[asked.indexOf(id)] as Result),
    );
    return { results, usage: outcome.usage };
  }

  return { ask, capacity: () => Math.max(LOOKUP_BATCH, model.capacity()) + followers };
}

/** For each question, the newest stored answer that the run may use. */
export function storedResults(
  entries: readonly Entry[],
  request: Request,
  { seat, freshAfter, acceptsPacked }: Acceptance,
): (Answered | undefined)[] {
  const ids = idsOf(request.questions);
  const found: (Answered | undefined)[] = ids.map(() => undefined);
  for (const [, model, reported, packed, cachedAt, questions, stored] of entries) {
    if ((model !== seat.model && reported !== seat.model) || cachedAt < freshAfter || (packed && !acceptsPacked))
      continue;
    const answers = (typeof stored === 'string' ? unseal(stored, request) : stored) as RawAnswer[];
    const storedIds = questions.split(',');
    ids.forEach((id, at) => {
      const answer = answers[storedIds[at] === id ? at : storedIds.indexOf(id)];
      if (answer && cachedAt >= (found[at]?.cachedAt ?? 0)) found[at] = { answer, model: reported, cachedAt };
    });
  }
  return found;
}

/** The request for what was not found, with each question once, or nothing. */
export function missingPart(request: Request, found: readonly (Answered | undefined)[]): Request | undefined {
  if (!found.includes(undefined)) return undefined;
  if (request.questions[0]?.chat) return request;
  const ids = idsOf(request.questions);
  const questions = request.questions.filter((_, at) => !found[at] && ids.indexOf(ids[at] as string) === at);
  return questions.length === ids.length ? request : { ...request, questions };
}

export function entryOf(
  key: string,
  request: Request,
  { results }: Pick<Outcome, 'results'>,
  seat: Pick<Seat, 'model' | 'route'>,
  boughtAt = Date.now(),
): Entry | undefined {
  const answered = results.filter((result) => !result.failure);
  const [first] = answered;
  if (!first) return undefined;
  const ids = idsOf(request.questions).filter((_, at) => results[at]?.answer);
  const answers = answered.map(({ answer }) => answer);
  const stored = seat.route === 'chat' ? seal(answers, request) : answers;
  return [key, seat.model, first.model, first.isPacked ? 1 : 0, boughtAt, ids.join(), stored];
}
