import type { ChildProcess } from 'node:child_process';
import { type Finished, parseLines, Workdir } from '../helpers/cli.js';
import type { FakeService } from '../helpers/fake-service.js';
import { RedisServer } from '../helpers/redis.js';
import { type Labelled, ONE_QUESTION, type Setup, setUp, textRows } from '../helpers/setup.js';

export interface Running<Result = Finished> {
  child: ChildProcess;
  finished: Promise<Result>;
}

export interface Fleet {
  redis: RedisServer;
  service: FakeService;
  /** Has the keys, and labels without a queue. */
  direct: Setup;
  /** Where `label --queue` runs, with no key. */
  work: Workdir;
  /** Resolves once it is listening. */
  worker: (flags?: string, env?: Record<string, string>) => Promise<Running>;
  start: (flags?: string) => Running<Labelled>;
  label: (flags?: string) => Promise<Labelled>;
  /** The requests whose answers wait in Redis. They are numbered in the order in which they were asked. */
  reportedIds: () => Promise<string[]>;
}

export async function setUpFleet(rows: readonly unknown[] = textRows(3), questions = ONE_QUESTION): Promise<Fleet> {
  const [redis, direct] = await Promise.all([RedisServer.start(), setUp(rows, questions)]);
  const work = new Workdir();
  work.writeRows('rows.jsonl', rows);
  work.write('q.yaml', questions);
  const start = (flags = ''): Running<Labelled> => {
    const { child, finished } = work.start(words(`label rows.jsonl -q q.yaml --queue ${redis.url} ${flags}`));
    return { child, finished: finished.then((result) => ({ ...result, records: parseLines(result.stdout) })) };
  };
  return {
    redis,
    service: direct.service,
    direct,
    work,
    start,
    label: (flags) => start(flags).finished,
    async reportedIds() {
      const [key] = await redis.client.keys('*:reports:*');
      return key ? redis.client.hkeys(key) : [];
    },
    worker: (flags = '', env = {}) => startWorker(`--queue ${redis.url} ${flags}`, { ...direct.service.env, ...env }),
  };
}

export async function startWorker(flags: string, env: Record<string, string>): Promise<Running> {
  const running = new Workdir(env).start(words(`worker ${flags}`));
  const ended = running.finished.then(({ stderr }) => stderr);
  const early = await Promise.race([said(running, 'is serving'), ended]);
  if (early !== undefined) throw new Error(`The worker ended: ${early}`);
  return running;
}

/** Resolves when the text next comes on standard error. */
export function said({ child }: { child: ChildProcess }, text: string): Promise<undefined> {
  return new Promise((resolve) =>
    child.stderr?.on('data', (chunk: string) => chunk.includes(text) && resolve(undefined)),
  );
}

/** Makes the service keep back its replies, from the call with this number on, until the result is called. */
export function holdReplies(service: FakeService, from = 0): () => void {
  let release = (): void => {};
  const released = new Promise<undefined>((resolve) => (release = () => resolve(undefined)));
  service.reply = (call) => (service.calls.indexOf(call) >= from ? released : undefined);
  return release;
}

function words(command: string): string[] {
  return command.split(' ').filter(Boolean);
}
