import { Row } from '../rows/row.js';
import type { Failure, Request, WireQuestion } from './model.js';
import type { Seat } from './seat.js';
import { type Selection, stateOf } from './state.js';
import { textOnly } from './text-only.js';
import { questionTokens, textTokens } from './tokens.js';
import { truncate } from './truncate.js';

/** One question put to one model once. */
export interface Call {
  /** Its place among a row's results. */
  readonly slot: number;
  readonly seat: Seat;
  readonly selection: Selection;
  readonly isSwapped: boolean;
  readonly wire: WireQuestion;
}

/** Calls that go in one request. */
export interface Group {
  readonly seat: Seat;
  readonly selection: Selection;
  readonly calls: readonly Call[];
  readonly questions: readonly WireQuestion[];
  /** Whether another group would share its request, should their states be the same. */
  readonly hasNeighbours: boolean;
}

/** A group's request for one row. */
export interface Errand {
  readonly group: Group;
  readonly request: Request;
  readonly isTruncated: boolean;
  readonly hadMedia: boolean;
  /** So far over the model's limit that it is not sent. */
  readonly isHopeless: boolean;
}

export const TOO_LONG: Failure = { kind: 'input', action: 'too_long', message: "The row is over the model's limit." };

const WHOLE: Selection = { fields: undefined, hidden: [], isOrderFree: false };
// With these, any state that fits the limit for one question also fits the limit for a whole request.
const MOST_QUESTION_TOKENS = 24_000;
// No text is this cheap, so beyond it the service need not be asked.
const MOST_CHARACTERS_PER_TOKEN = 10;

export function groupCalls(calls: readonly Call[]): Group[] {
  const lanes = new Map<Seat, Map<string, Map<Selection, Call[]>>>();
  for (const call of calls) {
    const ofSeat = entryIn(lanes, call.seat, () => new Map());
    const lane = entryIn(ofSeat, laneOf(call), () => new Map());
    entryIn(lane, call.selection, (): Call[] => []).push(call);
  }
  return [...lanes.values()]
    .flatMap((ofSeat) => [...ofSeat.values()])
    .flatMap((lane) => [...lane.values()].flatMap((same) => toGroups(same, lane.size > 1)));
}

/** A row's requests. Groups whose state is empty have none. */
export function errandsOf(row: Row, groups: readonly Group[], mayTruncate: boolean): Errand[] {
  const errands: Errand[] = [];
  const seen = new Map<Selection, string | undefined>();
  const stateFor = ({ selection }: Group): string | undefined =>
    entryIn(seen, selection, () => stateOf(row, selection));
  for (const group of groups.some(({ hasNeighbours }) => hasNeighbours) ? merged(groups, stateFor) : groups) {
    const full = stateFor(group);
    if (full === undefined) continue;
    const text = textOnly(full);
    const hadMedia = text !== full;
    if (hadMedia && stateOf(Row.parse(text), WHOLE) === undefined) continue;
    const state = mayTruncate ? fitted(text, group) : text;
    const { sorted } = group.selection;
    errands.push({
      group,
      request: {
        state,
        questions: group.questions,
        identity: sorted && state === full ? stateOf(row, sorted) : undefined,
      },
      isTruncated: state !== text,
      hadMedia,
      isHopeless: state.length > MOST_CHARACTERS_PER_TOKEN * (group.seat.contextTokens ?? Number.POSITIVE_INFINITY),
    });
  }
  return errands;
}

/** The errand with a shorter state, after the model refused it as too long, or nothing when no more can go. */
export function shortened(errand: Errand): Errand | undefined {
  const { request, group } = errand;
  // Where the limit is unknown, the state may be far over it.
  const state = truncate(request.state, request.state.length * (group.seat.contextTokens ? 0.8 : 0.6));
  if (state.length < 200 || state.length > request.state.length * 0.95) return undefined;
  return { ...errand, request: { state, questions: request.questions }, isTruncated: true, isHopeless: false };
}

/** An estimate can miss, so a state that is near the limit is left for the service to judge. */
function fitted(state: string, { seat, questions }: Group): string {
  if (seat.contextTokens === undefined || state.length < seat.contextTokens / 2) return state;
  const room = seat.contextTokens - Math.max(...questions.map(questionTokens));
  const tokens = textTokens(state);
  return room > 0 && tokens > room * 1.15 ? truncate(state, (state.length * room * 0.88) / tokens) : state;
}

/** Joins groups that select their fields differently, yet see the same state in this row. */
function merged(groups: readonly Group[], stateFor: (group: Group) => string | undefined): readonly Group[] {
  const firstWith = new Map<string | undefined, Selection>();
  for (const group of groups) entryIn(firstWith, stateFor(group), () => group.selection);
  if (groups.every((group) => stateFor(group) === undefined || firstWith.get(stateFor(group)) === group.selection))
    return groups;
  return groupCalls(
    groups.flatMap((group) =>
      group.calls.map((call) => ({ ...call, selection: firstWith.get(stateFor(group)) as Selection })),
    ),
  );
}

function laneOf({ wire, isSwapped }: Call): string {
  return `${wire.repetition} ${isSwapped} ${wire.chat && JSON.stringify(wire.chat)}`;
}

function toGroups(calls: readonly Call[], hasNeighbours: boolean): Group[] {
  const { seat, selection } = calls[0] as Call;
  const parts: Call[][] = [];
  let tokens = 0;
  for (const call of calls) {
    const size = questionTokens(call.wire);
    const last = parts.at(-1);
    const fits = last !== undefined && last.length < seat.maxQuestions && tokens + size <= MOST_QUESTION_TOKENS;
    if (fits) last.push(call);
    else parts.push([call]);
    tokens = fits ? tokens + size : size;
  }
  return parts.map((part) => ({
    seat,
    selection,
    calls: part,
    questions: part.map(({ wire }) => wire),
    hasNeighbours,
  }));
}

function entryIn<Key, Value>(map: Map<Key, Value>, key: Key, make: () => NoInfer<Value>): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as Value;
}
