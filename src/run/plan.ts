import { UsageError } from '../errors.js';
import type { Judge, Question, QuestionSet } from '../questions/question.js';
import { chatToWire, toWire } from '../questions/wire.js';
import { type Interpreter, interpreterOf } from '../verdicts/interpret.js';
import { type Call, type Group, groupCalls } from './groups.js';
import type { WireQuestion } from './model.js';
import type { Settings } from './options.js';
import type { Seat, SeatRequest } from './seat.js';
import { type Selection, selectionOf } from './state.js';

/** Who is asked what, before anything is known about the models. */
export interface Roster {
  readonly entries: readonly RosterEntry[];
  /** One for each distinct judge. */
  readonly seats: readonly SeatRequest[];
}

interface RosterEntry {
  readonly question: Question;
  readonly wire: WireQuestion;
  readonly selection: Selection;
  readonly swapped: Selection | undefined;
  readonly judges: readonly Judge[];
  readonly standIns: readonly Judge[];
  readonly escalation: Judge | undefined;
  readonly quorum: number;
  readonly hasVotes: boolean;
}

/** One judge's calls for one question. */
export interface Assignment {
  readonly seat: Seat;
  readonly isStandIn: boolean;
  /** One for each repetition. */
  readonly calls: readonly Call[];
  readonly swapped: readonly Call[] | undefined;
}

export interface QuestionPlan extends Pick<RosterEntry, 'question' | 'selection' | 'quorum' | 'hasVotes'> {
  readonly interpret: Interpreter;
  readonly panel: readonly Assignment[];
  readonly standIns: readonly Assignment[];
  readonly escalation: Assignment | undefined;
}

export interface Plan {
  readonly questions: readonly QuestionPlan[];
  /** The requests that every row starts with. */
  readonly first: readonly Group[];
}

type RosterSettings = Pick<Settings, 'model' | 'stateFields' | 'escalate'>;

export function needsDefaultModel(set: QuestionSet, { model }: RosterSettings): boolean {
  return !(model ?? set.model) && set.questions.some(({ jury }) => jury.judges.length === 0);
}

export function rosterOf(
  set: QuestionSet,
  { model, stateFields, escalate }: RosterSettings,
  defaultModel: string,
): Roster {
  const selections = new Map<string, Selection>();
  const select = (question: Question, swapped: boolean): Selection => {
    const selection = selectionOf(set, question, { stateFields, swapped });
    // Questions whose placeholders name the same fields share the first one's state.
    const key = JSON.stringify(selection.sorted?.fields ?? selection.fields ?? null) + String(selection.isOrderFree);
    if (!selections.has(key)) selections.set(key, selection);
    return selections.get(key) as Selection;
  };
  const entries = set.questions.map((question): RosterEntry => {
    const { jury, pair } = question;
    const hasPanel = model === undefined && jury.judges.length > 0;
    const standIns = model === undefined ? jury.replacements : [];
    return {
      question,
      wire: toWire(question),
      selection: select(question, false),
      swapped: pair?.swap ? select(question, true) : undefined,
      judges: hasPanel ? jury.judges : [{ model: model ?? set.model ?? defaultModel }],
      standIns,
      escalation: escalate === undefined ? undefined : { model: escalate },
      quorum: hasPanel ? jury.quorum : 1,
      hasVotes: hasPanel || pair !== undefined || jury.repetitions > 1 || standIns.length > 0,
    };
  });
  return { entries, seats: seatRequestsOf(entries) };
}

/** `seats` answers `roster.seats`, in order. */
export function planOf(roster: Roster, seats: readonly Seat[]): Plan {
  const seatOf = new Map(roster.seats.map(({ judge }, at) => [judgeKey(judge), seats[at] as Seat]));
  let slots = 0;
  const questions = roster.entries.map((entry): QuestionPlan => {
    const { question, selection, swapped, quorum, hasVotes } = entry;
    const assign = (judge: Judge, repetitions: number, isStandIn = false): Assignment => {
      const seat = seatOf.get(judgeKey(judge)) as Seat;
      const callsFor = (seen: Selection): Call[] =>
        Array.from({ length: repetitions }, (_, repetition) => ({
          slot: slots++,
          seat,
          selection: seen,
          isSwapped: seen === swapped,
          wire: {
            ...entry.wire,
            ...(repetition > 0 && { repetition }),
            ...(seat.route === 'chat' && { chat: chatToWire(question) }),
          },
        }));
      return { seat, isStandIn, calls: callsFor(selection), swapped: swapped && callsFor(swapped) };
    };
    const { repetitions } = question.jury;
    return {
      question,
      selection,
      quorum,
      hasVotes,
      interpret: interpreterOf(question),
      panel: entry.judges.map((judge) => assign(judge, repetitions)),
      standIns: entry.standIns.map((judge) => assign(judge, repetitions, true)),
      escalation: entry.escalation && assign(entry.escalation, 1),
    };
  });
  if (questions.every(escalatesToItself))
    throw new UsageError('--escalate names the model that already answers. Name another, or set the first with -m.');
  return { questions, first: groupCalls(questions.flatMap(({ panel }) => panel.flatMap(callsOf))) };
}

export function callsOf({ calls, swapped = [] }: Assignment): Call[] {
  return [...calls, ...swapped];
}

function escalatesToItself({ panel, escalation }: QuestionPlan): boolean {
  return panel.every(({ seat }) => seat.endpoint === escalation?.seat.endpoint && seat.model === escalation.seat.model);
}

function seatRequestsOf(entries: readonly RosterEntry[]): SeatRequest[] {
  const requests = new Map<string, { judge: Judge; questions: WireQuestion[]; hasStandIn: boolean }>();
  for (const { judges, standIns, escalation, wire } of entries) {
    for (const judge of [...judges, ...standIns, ...(escalation ? [escalation] : [])]) {
      const request = requests.get(judgeKey(judge)) ?? { judge, questions: [], hasStandIn: true };
      requests.set(judgeKey(judge), request);
      if (!request.questions.includes(wire)) request.questions.push(wire);
      request.hasStandIn &&= standIns.length > 0 && judges.includes(judge);
    }
  }
  return [...requests.values()];
}

function judgeKey({ model, route }: Judge): string {
  return `${route} ${model}`;
}
