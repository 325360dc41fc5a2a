import { onTestFinished } from 'vitest';
import { type Finished, parseLines, Workdir } from './cli.js';
import { FakeService } from './fake-service.js';

export const ONE_QUESTION = 'questions:\n  urgent: {kind: noul, instructions: Is this urgent?}\n';
export const THREE_QUESTIONS = `${ONE_QUESTION}\
  topic: {kind: choice, instructions: What is it about?, criteria: [billing, delivery, other]}
  tone: {kind: score, instructions: How polite is it?, criteria: [rude, neutral, warm]}
`;

export interface Labelled extends Finished {
  records: any[];
}

export interface Setup {
  service: FakeService;
  work: Workdir;
  /** Runs `label rows.jsonl -q q.yaml` with further flags. */
  label: (flags?: string) => Promise<Labelled>;
}

export function textRows(count: number, prefix = 'row'): { text: string }[] {
  return Array.from({ length: count }, (_, at) => ({ text: `${prefix} ${at}` }));
}

export async function startService(): Promise<FakeService> {
  const service = await new FakeService().listen();
  onTestFinished(() => service.close());
  return service;
}

/** A service, and a folder with `rows.jsonl` and `q.yaml` in which the CLI is pointed at it. */
export async function setUp(rows: readonly unknown[] = textRows(3), questions = ONE_QUESTION): Promise<Setup> {
  const service = await startService();
  const work = new Workdir(service.env);
  work.writeRows('rows.jsonl', rows);
  work.write('q.yaml', questions);
  const label = async (flags = ''): Promise<Labelled> => {
    const finished = await work.run(`label rows.jsonl -q q.yaml ${flags}`.trim());
    return { ...finished, records: finished.stdout.startsWith('{') ? parseLines(finished.stdout) : [] };
  };
  return { service, work, label };
}

/** Resolves as soon as the condition holds. The test's own timeout ends the wait. */
export async function until(condition: () => unknown): Promise<void> {
  while (!(await condition())) await new Promise((resolve) => setTimeout(resolve, 5));
}
