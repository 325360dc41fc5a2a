import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { onTestFinished } from 'vitest';

export const hasRedis = spawnSync('redis-server', ['--version']).status === 0;
if (!hasRedis) console.warn('Skipping the tests of the queue, as redis-server is not installed.');

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A real redis-server on loopback, which lasts as long as the test. It saves only when told to. */
export class RedisServer {
  readonly url: string;
  readonly client: Redis;
  readonly #args: string[];
  #child: ChildProcess | undefined;

  static async start(args: readonly string[] = []): Promise<RedisServer> {
    const server = new RedisServer(await freePort(), args);
    await server.up();
    return server;
  }

  private constructor(port: number, args: readonly string[]) {
    const dir = mkdtempSync(join(tmpdir(), 'classifyq-redis-'));
    this.url = `redis://127.0.0.1:${port}`;
    this.client = new Redis(this.url, { lazyConnect: true, maxRetriesPerRequest: null }).on('error', () => {});
    this.#args = ['--port', String(port), '--bind', '127.0.0.1', '--dir', dir, '--save', '', ...args];
    onTestFinished(async () => {
      this.client.disconnect();
      await this.kill();
      rmSync(dir, { recursive: true, force: true });
    });
  }

  up(): Promise<void> {
    const child = spawn('redis-server', this.#args);
    this.#child = child;
    let log = '';
    return new Promise((resolve, reject) => {
      child.stdout.on('data', (text) => /ready to accept/i.test((log += text)) && resolve());
      child.on('exit', () => reject(new Error(`redis-server ended: ${log}`)));
    });
  }

  async kill(): Promise<void> {
    if (this.#child?.kill('SIGKILL')) await once(this.#child, 'exit');
  }

  /** Every hash's content, which is where jobs, rows and answers are. */
  async dump(): Promise<Record<string, string>> {
    const keys = await this.client.keys('*');
    const hashes = keys.map(async (key) => [key, JSON.stringify(await this.client.hgetall(key).catch(() => ({})))]);
    return Object.fromEntries(await Promise.all(hashes));
  }
}
