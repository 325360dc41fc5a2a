import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { FakeService } from '../helpers/fake-service.js';

export interface Measured {
  readonly seconds: number;
  readonly cpuMs: number;
  readonly peakMb: number;
}

export const ROOT = resolve(import.meta.dirname, '../..');
export const BENCH = join(ROOT, 'test/bench');
const WORDS =
  'my card was charged twice and the parcel has not come so please tell me when I can expect a refund for it'.split(
    ' ',
  );

/** A folder and a service, with which whole processes are measured. */
export class Rig {
  readonly folder = mkdtempSync(join(tmpdir(), 'classifyq-bench-'));
  readonly service = new FakeService();

  static async open(): Promise<Rig> {
    const rig = new Rig();
    rig.service.isRecording = false;
    await rig.service.listen();
    return rig;
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  writeQuestions(name: string, questions: object): void {
    writeFileSync(this.path(name), JSON.stringify({ questions }));
  }

  /** Distinct rows, of made-up text unless texts are given. */
  writeRows(name: string, count: number, textOf: (at: number) => string = (at) => madeUpText(at, 12)): void {
    const isCsv = name.endsWith('.csv');
    let lines = isCsv ? 'text\n' : '';
    writeFileSync(this.path(name), '');
    for (let at = 0; at < count; at++) {
      lines += `${isCsv ? textOf(at) : JSON.stringify({ text: textOf(at) })}\n`;
      if (lines.length < 2 ** 20 && at < count - 1) continue;
      appendFileSync(this.path(name), lines);
      lines = '';
    }
  }

  forget(): void {
    rmSync(this.path('cache'), { recursive: true, force: true });
  }

  classifyq(args: string): Promise<Measured> {
    return this.node(join(ROOT, 'bin/classifyq.js'), ...args.split(' '));
  }

  node(...args: string[]): Promise<Measured> {
    return this.run(process.execPath, ['--require', join(BENCH, 'usage.cjs'), ...args]);
  }

  async run(command: string, args: readonly string[]): Promise<Measured> {
    const env = { PATH: process.env.PATH, ...this.service.env, CLASSIFYQ_CACHE_DIR: this.path('cache') };
    const startedAt = performance.now();
    const child = spawn(command, args, { cwd: this.folder, env, stdio: ['ignore', 'ignore', 'pipe', 'pipe'] });
    const [[code], stderr, usage] = await Promise.all([
      once(child, 'exit'),
      text(child.stdio[2] as Readable),
      text(child.stdio[3] as Readable),
    ]);
    if (code !== 0) throw new Error(`${args.join(' ')} ended with ${code}:\n${stderr}`);
    return { seconds: (performance.now() - startedAt) / 1000, ...JSON.parse(usage || '{}') };
  }

  close(): void {
    this.service.close();
    rmSync(this.folder, { recursive: true });
  }
}

export function madeUpText(at: number, words: number): string {
  return `${at} ${Array.from({ length: words }, (_, word) => WORDS[(at * 7 + word * word) % WORDS.length]).join(' ')}`;
}

/** Runs the contenders in turn, several times, so that a slow spell of the machine hits them all. Gives each one's medians. */
export async function compare(
  rounds: number,
  contenders: Record<string, () => Promise<Measured>>,
): Promise<Map<string, Measured>> {
  const runs = new Map(Object.keys(contenders).map((name) => [name, [] as Measured[]]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, run] of Object.entries(contenders)) runs.get(name)?.push(await run());
  }
  const medians = (all: Measured[]): Measured => {
    const median = (key: keyof Measured): number =>
      all.map((each) => each[key]).sort((a, b) => a - b)[rounds >> 1] as number;
    return { seconds: median('seconds'), cpuMs: median('cpuMs'), peakMb: median('peakMb') };
  };
  return new Map([...runs].map(([name, all]) => [name, medians(all)]));
}

export function printTable(header: readonly string[], rows: readonly (readonly (string | number)[])[]): void {
  const cell = (value: string | number): string =>
    typeof value === 'string'
      ? value
      : value.toLocaleString('en', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
  console.log(
    `${[header, header.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n')}\n`,
  );
}
