import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';

export const ROOT = resolve(import.meta.dirname, '../..');
export const BIN = join(ROOT, 'bin/classifyq.js');

/** A path in the outside data, or undefined where that is absent and the test must skip. */
export function sharedPath(path: string): string | undefined {
  const full = join(ROOT, '../shared', path);
  if (existsSync(full)) return full;
  console.warn(`Skipping the tests that need ../shared/${path}, which is absent.`);
  return undefined;
}

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

export function parseLines(text: string): any[] {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** A fresh folder with its own cache, in which a test runs the built CLI. No key of the machine reaches it. */
export class Workdir {
  readonly dir = mkdtempSync(join(tmpdir(), 'classifyq-test-'));
  readonly env: Record<string, string | undefined>;

  constructor(env: Record<string, string> = {}) {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/_API_KEY$|_BASE_URL$|^OTEL_|^TYPESAFE_/.test(name),
    );
    this.env = {
      ...Object.fromEntries(inherited),
      NO_PROXY: '127.0.0.1',
      CLASSIFYQ_CACHE_DIR: this.path('cache'),
      ...env,
    };
    onTestFinished(() => rmSync(this.dir, { recursive: true, force: true }));
  }

  path(name: string): string {
    return join(this.dir, name);
  }

  write(name: string, content: string | Uint8Array): string {
    writeFileSync(this.path(name), content);
    return name;
  }

  writeRows(name: string, rows: readonly unknown[]): string {
    return this.write(name, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  }

  read(name: string): string {
    return readFileSync(this.path(name), 'utf8');
  }

  has(name: string): boolean {
    return existsSync(this.path(name));
  }

  start(args: readonly string[]): { child: ChildProcessWithoutNullStreams; finished: Promise<Finished> } {
    const child = spawn(process.execPath, [BIN, ...args], { cwd: this.dir, env: this.env });
    onTestFinished(() => void child.kill('SIGKILL'));
    const output = { stdout: '', stderr: '' };
    child.stdin.on('error', () => {});
    child.stdout.setEncoding('utf8').on('data', (text: string) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text: string) => (output.stderr += text));
    return { child, finished: new Promise((done) => child.on('close', (code) => done({ code, ...output }))) };
  }

  /** Runs a command to its end. A string is split at spaces. */
  run(args: string | readonly string[], input: string | Uint8Array = ''): Promise<Finished> {
    const { child, finished } = this.start(typeof args === 'string' ? args.split(' ') : args);
    child.stdin.end(input);
    return finished;
  }
}
