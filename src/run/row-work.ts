import { LabelRecord } from '../rows/record.js';
import type { Row } from '../rows/row.js';
import type { Answer } from '../verdicts/answer.js';
import { skippedAnswer } from '../verdicts/interpret.js';
import { juryVerdict, soleVerdict, type Verdict } from '../verdicts/jury.js';
import { type Cast, castVote } from '../verdicts/vote.js';
import { type Call, type Errand, errandsOf, type Group, groupCalls, shortened, TOO_LONG } from './groups.js';
import { addUsage, type Failure, FREE, failed, type Model, type Result, tidyCost, type Usage } from './model.js';
import { type Assignment, callsOf, type Plan, type QuestionPlan } from './plan.js';
import type { Remarks } from './remarks.js';
import type { Seat } from './seat.js';
import { isLongInput } from './tokens.js';

/** What all rows of a run share. */
export interface Workshop {
  readonly plan: Plan;
  readonly models: ReadonlyMap<Seat, Model>;
  readonly remarks: Remarks;
  readonly truncate: boolean;
  readonly below: number | undefined;
}

interface Decided extends Verdict {
  readonly model?: string | undefined;
}

/** Takes one row from its requests to its record. */
export class RowWork {
  readonly #row: Row;
  readonly #shop: Workshop;
  /** By slot. A call whose state was empty has none. */
  readonly #results: (Result | undefined)[] = [];
  readonly #errands: (Errand | undefined)[] = [];
  #usage: Usage = FREE;
  #isCached: boolean | undefined;
  #isStopped = false;

  constructor(row: Row, shop: Workshop) {
    this.#row = row;
    this.#shop = shop;
  }

  /** Resolves to nothing when the run stopped before the row was done. */
  async record(index: number): Promise<LabelRecord | undefined> {
    const { plan, below, remarks } = this.#shop;
    const { error } = this.#row;
    if (error !== undefined)
      return this.#toRecord(index, [{ failure: { kind: 'input', action: 'fail', message: error } }]);

    await this.#ask(plan.first);
    const standIns = plan.questions.map((each) => (each.standIns.length > 0 ? this.#standInsFor(each) : each.standIns));
    if (standIns.some(({ length }) => length > 0)) await this.#ask(groupCalls(standIns.flat().flatMap(callsOf)));
    let verdicts = plan.questions.map((each, at) =>
      this.#decide(each, standIns[at]?.length ? [...each.panel, ...standIns[at]] : each.panel),
    );
    if (below !== undefined) verdicts = await this.#escalate(verdicts, below);
    if (this.#isStopped) return undefined;
    if (this.#errands.some((errand) => errand?.hadMedia)) remarks.mediaRows++;
    return this.#toRecord(index, verdicts);
  }

  #ask(groups: readonly Group[]): Promise<unknown> {
    const errands = errandsOf(this.#row, groups, this.#shop.truncate);
    return errands.length === 1
      ? this.#send(errands[0] as Errand)
      : Promise.all(errands.map((errand) => this.#send(errand)));
  }

  async #send(errand: Errand): Promise<void> {
    const { group, request } = errand;
    const { models, truncate, remarks } = this.#shop;
    const { results, usage } = errand.isHopeless
      ? failed(request, TOO_LONG)
      : await (models.get(group.seat) as Model).ask(request);
    this.#usage = addUsage(this.#usage, usage);
    const shorter = truncate && results.some(({ failure }) => failure?.action === 'too_long') && shortened(errand);
    if (shorter) return this.#send(shorter);
    group.calls.forEach(({ slot }, at) => {
      const result = results[at] as Result;
      this.#results[slot] = result;
      this.#errands[slot] = errand;
      this.#isCached = this.#isCached !== false && !result.failure && result.cachedAt !== undefined;
      if (result.failure) this.#isStopped ||= result.failure.action === 'stop';
      else remarks.noteAnswer(group.seat, result);
    });
  }

  #standInsFor(plan: QuestionPlan): readonly Assignment[] {
    if (this.#isStopped || !this.#results[firstSlot(plan.panel[0] as Assignment)]) return [];
    return plan.standIns.slice(
      0,
      plan.panel.filter((judge) => this.#cast(plan, judge).vote.status === 'failed').length,
    );
  }

  async #escalate(verdicts: Decided[], below: number): Promise<Decided[]> {
    const { plan, remarks } = this.#shop;
    const stronger = plan.questions.map(({ escalation }, at) =>
      isUnsure(verdicts[at] as Decided, below) ? escalation : undefined,
    );
    const calls = stronger.flatMap((assignment) => (assignment ? callsOf(assignment) : []));
    if (calls.length === 0 || this.#isStopped) return verdicts;
    const usageBefore = this.#usage;
    this.#usage = FREE;
    await this.#ask(groupCalls(calls));
    if (!this.#isStopped) remarks.noteEscalation(this.#usage);
    this.#usage = addUsage(usageBefore, this.#usage);
    return verdicts.map((first, at) => {
      const [question, assignment] = [plan.questions[at] as QuestionPlan, stronger[at]];
      if (!assignment) return first;
      const second = this.#decide({ ...question, quorum: 1, hasVotes: question.question.pair !== undefined }, [
        assignment,
      ]);
      if (second.failure) return { ...first, failure: second.failure };
      if (!second.answer || second.answer.skipped === 'too_long') return first;
      const from = { ...(first.answer ?? { type: 'refusal' as const }), ...(first.model && { model: first.model }) };
      return { answer: { ...second.answer, escalated_from: from }, model: second.model };
    });
  }

  #decide(plan: QuestionPlan, judges: readonly Assignment[]): Decided {
    const { question, interpret, hasVotes, quorum } = plan;
    const slot = firstSlot(judges[0] as Assignment);
    const [result, errand] = [this.#results[slot], this.#errands[slot]];
    if (!result || !errand) return { answer: skippedAnswer(question, 'empty') };
    const { answer, failure } = hasVotes
      ? juryVerdict(
          question,
          judges.map((judge) => this.#cast(plan, judge)),
          quorum,
        )
      : soleVerdict(question, interpret, result);
    if (answer && answer.skipped !== 'too_long') {
      if (isLongInput(errand.request.state)) answer.long_input = true;
      if (judges.some((judge) => this.#errands[firstSlot(judge)]?.isTruncated)) answer.truncated = true;
    }
    return { answer, failure, model: judges.length === 1 && !result.failure ? result.model : undefined };
  }

  #cast({ question, interpret }: QuestionPlan, { seat, isStandIn, calls, swapped }: Assignment): Cast {
    const resultsOf = (made: readonly Call[]): Result[] => made.map(({ slot }) => this.#results[slot] as Result);
    return castVote(question, interpret, {
      model: seat.name,
      isStandIn,
      results: resultsOf(calls),
      swapped: swapped && resultsOf(swapped),
    });
  }

  #toRecord(index: number, verdicts: readonly Decided[]): LabelRecord {
    const { questions } = this.#shop.plan;
    const model = verdicts.find((verdict) => verdict.model)?.model ?? null;
    const answers: Record<string, Answer> = {};
    let failure: Failure | undefined;
    verdicts.forEach((verdict, at) => {
      failure ??= verdict.failure;
      if (!verdict.answer) return;
      if (verdict.model && verdict.model !== model) verdict.answer.model = verdict.model;
      answers[(questions[at] as QuestionPlan).question.key] = verdict.answer;
    });
    return new LabelRecord(this.#row, {
      index,
      answers,
      model,
      usage: this.#usage.cost ? { ...this.#usage, cost: tidyCost(this.#usage.cost) } : this.#usage,
      cached: this.#isCached ?? false,
      error_kind: failure?.kind ?? null,
      error_message: failure?.message ?? null,
    });
  }
}

function isUnsure({ answer, failure }: Verdict, below: number): boolean {
  if (failure) return failure.kind === 'refusal';
  return answer?.skipped === 'inconclusive' || (answer?.probability ?? 1) < below;
}

function firstSlot({ calls }: Assignment): number {
  return (calls[0] as Call).slot;
}
