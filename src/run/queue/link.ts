import { randomUUID } from 'node:crypto';
import { Queue } from 'bullmq';
import { type ChainableCommander, Redis } from 'ioredis';
import { variable } from '../../env.js';
import { codeOf, messageOf, StoppedError, UsageError } from '../../errors.js';
import { VERSION } from '../../version.js';
import type { Settings } from '../options.js';
import { atMost, unlessAborted } from '../sleep.js';
import { type Batch, type Call, type Envelope, type Reply } from './protocol.js';

const RECONNECT_MS = 500;
const CONNECT_MS = 10_000;

/** The connections to Redis: one for commands, and one for the messages between `label` and workers. */
export class Link {
  /** The URL without its password. */
  readonly name: string;
  readonly redis: Redis;
  /** Counts lost connections. Messages sent during one never arrive, and Redis may have lost its data. */
  breaks = 0;
  readonly #subscriber: Redis;
  readonly #prefix: string;
  readonly #listeners = new Map<string, (message: never) => void>();

  constructor({ queue = '', env }: Settings) {
    const url = URL.canParse(queue) ? new URL(queue) : undefined;
    if (!url?.hostname || !/^rediss?:$/.test(url.protocol) || !/^\/?\d*$/.test(url.pathname + url.search + url.hash)) {
      throw new UsageError(
        '--queue takes redis://[USER:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS. Percent-encode the password, or put it in CLASSIFYQ_QUEUE_PASSWORD.',
      );
    }
    // A percent sign that starts no escape is itself.
    url.password = url.password.replace(/%(?![\da-f]{2})/gi, '%25');
    url.password ||= encodeURIComponent(variable(env, 'CLASSIFYQ_QUEUE_PASSWORD') ?? '');
    this.name = `${url.protocol}//${url.host}${url.pathname}`;
    // Channels are common to all databases of a server.
    this.#prefix = `classifyq:${Number(url.pathname.slice(1))}`;
    this.redis = new Redis(url.href, {
      lazyConnect: true,
      maxRetriesPerRequest: null,
      retryStrategy: () => RECONNECT_MS,
      keepAlive: 10_000,
    });
    this.#subscriber = this.redis.duplicate();
    this.#subscriber.on('message', (channel: string, text: string) => {
      try {
        this.#listeners.get(channel)?.(JSON.parse(text) as never);
      } catch {
        // Anyone can publish on a channel, and what is not ours is no reason to stop.
      }
    });
    for (const connection of this.#connections) {
      // Each lane adds listeners. BullMQ adds to the limit, so 0 would not lift it.
      connection.setMaxListeners(Number.POSITIVE_INFINITY);
      connection.on('error', () => {}).on('close', () => this.breaks++);
    }
  }

  get isUp(): boolean {
    return this.#connections.every(({ status }) => status === 'ready');
  }

  get #connections(): Redis[] {
    return [this.redis, this.#subscriber];
  }

  async connect(): Promise<void> {
    const attempts = this.#connections.map(
      (connection) =>
        new Promise((resolve, reject) => void connection.once('error', reject).connect().then(resolve, reject)),
    );
    await unlessAborted(AbortSignal.timeout(CONNECT_MS), Promise.all(attempts)).catch((error: unknown) => {
      this.close();
      const why = (messageOf(error) || codeOf(error))?.replace(/\.$/, '');
      throw new StoppedError(
        `Cannot use the queue at ${this.name}: ${why}. Check the URL, its password, and that Redis runs.`,
      );
    });
  }

  close(): void {
    for (const connection of this.#connections) connection.disconnect();
  }

  /** The full name of a key or a channel. */
  key(name: string): string {
    return `${this.#prefix}:${name}`;
  }

  /** Two hashes by request id, and the channel on which workers report. */
  keysOf(lane: string): { rows: string; reports: string; channel: string } {
    return { rows: this.key(`rows:${lane}`), reports: this.key(`reports:${lane}`), channel: this.key(lane) };
  }

  /** What BullMQ needs to find a lane's jobs. */
  get jobOptions(): { connection: Redis; prefix: string } {
    return { connection: this.redis, prefix: this.key('jobs') };
  }

  jobsOf(lane: string): Queue<Batch> {
    return new Queue<Batch>(lane, { ...this.jobOptions, streams: { events: { maxLen: 1 } } }).on('error', () => {});
  }

  async dropJobs(lane: string): Promise<void> {
    const jobs = this.jobsOf(lane);
    // `label` and every worker do this as they leave, and the second of two at once fails with a few keys left.
    await jobs.obliterate({ force: true }).catch(() => this.redis.del(Object.values(jobs.keys)));
    await jobs.close();
  }

  /** Runs commands as one, and throws if any fails. */
  async transact(add: (commands: ChainableCommander) => ChainableCommander): Promise<unknown[]> {
    const results = await add(this.redis.multi())
      .exec()
      .catch((error: { previousErrors?: Error[] }) => Promise.reject(error.previousErrors?.[0] ?? error));
    return (results ?? []).map(([error, result]) => {
      if (error) throw error;
      return result;
    });
  }

  async listen(name: string, listener: (message: never) => void): Promise<void> {
    this.#listeners.set(this.key(name), listener);
    await this.#subscriber.subscribe(this.key(name));
  }

  unlisten(name: string): void {
    this.#listeners.delete(this.key(name));
    this.#subscriber.unsubscribe(this.key(name)).catch(() => {});
  }

  /** Whether the `label` that opened a lane is still connected. */
  async isAttended(lane: string): Promise<boolean> {
    const [, listeners] = await this.redis.pubsub('NUMSUB', this.key(lane));
    return listeners !== 0;
  }

  /** Resolves to the number of listeners. */
  say(name: string, message: Envelope | Reply): Promise<number> {
    return this.redis.publish(this.key(name), JSON.stringify(message));
  }

  call(call: Call, replyTo: string): Promise<number> {
    return this.say('calls', { ...call, version: VERSION, replyTo });
  }

  /** Calls every worker, and waits until all have replied, the time is up, or `graceMs` after the first that agrees. */
  async poll(call: Call, patienceMs: number, graceMs = patienceMs): Promise<{ replies: Reply[]; isComplete: boolean }> {
    const replyTo = randomUUID();
    const replies: Reply[] = [];
    let expected = Number.POSITIVE_INFINITY;
    const everyone = new Promise<void>((resolve, reject) => {
      const check = (): unknown => replies.length >= expected && resolve();
      this.listen(replyTo, (reply: Reply) => {
        replies.push(reply);
        if (!reply.refusal) setTimeout(resolve, graceMs).unref();
        check();
      })
        .then(() => this.call(call, replyTo))
        .then((listeners) => {
          expected = listeners;
          check();
        }, reject);
    });
    await atMost(patienceMs, everyone).finally(() => this.unlisten(replyTo));
    return { replies, isComplete: replies.length >= expected };
  }
}
