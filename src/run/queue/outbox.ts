import { sleep } from '../sleep.js';
import type { Link } from './link.js';
import { KEPT_MS, type Report } from './protocol.js';

const GATHER_MS = 10;

/** A worker's reports for one lane. It keeps the latest, which Redis may lose before `label` has heard of them. */
export class Outbox {
  readonly #link: Link;
  readonly #lane: string;
  #unsent: Report[] = [];
  #stored: Promise<unknown> = Promise.resolve();
  /** As JSON by id: those sent since the last `age`, and those sent in the two spells before it. */
  #kept = [new Map<string, string>()];

  constructor(link: Link, lane: string) {
    this.#link = link;
    this.#lane = lane;
  }

  /** Resolves once Redis has it. */
  send(report: Report): Promise<unknown> {
    if (this.#unsent.push(report) === 1) this.#stored = sleep(GATHER_MS).then(() => this.#flush());
    return this.#stored;
  }

  /** To be called at each sign that `label` is still hearing the lane. */
  age(): void {
    this.#kept = [...this.#kept.slice(-2), new Map()];
  }

  /** Never rejects: Redis took these once, and `label` has most likely heard them. */
  async sendAgain(): Promise<void> {
    const texts = new Map(this.#kept.flatMap((spell) => [...spell]));
    if (texts.size > 0) await this.#store(texts).catch(() => {});
  }

  #flush(): Promise<unknown> {
    const texts = new Map(this.#unsent.splice(0).map((report) => [report.id, JSON.stringify(report)]));
    for (const [id, text] of texts) this.#kept.at(-1)?.set(id, text);
    return this.#store(texts);
  }

  #store(texts: Map<string, string>): Promise<unknown> {
    const { reports, channel } = this.#link.keysOf(this.#lane);
    return this.#link.transact((commands) =>
      commands
        .hset(reports, texts)
        .pexpire(reports, KEPT_MS)
        .publish(channel, `[${[...texts.values()].join()}]`),
    );
  }
}
