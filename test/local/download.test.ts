import { once } from 'node:events';
import { cpSync, readdirSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parseLines, Workdir } from '../helpers/cli.js';
import { until } from '../helpers/setup.js';
import { tinyEncoder } from './tiny-encoder.js';

const [FIRST, SECOND] = ['a'.repeat(40), 'b'.repeat(40)];
const COMMITS = { [FIRST]: tinyEncoder(1), [SECOND]: tinyEncoder(2) };
const LABEL = 'label --state hello -q q.yaml -m local:acme/tiny';

interface Hub {
  main: string;
  /** Replaces the sending of the weights. */
  fault: ((response: ServerResponse, half: Buffer) => void) | undefined;
  calls: { path: string; token: string | undefined }[];
  work: Workdir;
}

/** A hub on loopback with the one model acme/tiny, and a folder in which the CLI is pointed at it. */
async function startHub(): Promise<Hub> {
  const server = createServer(({ url: path = '', headers }, response) => {
    hub.calls.push({ path, token: headers.authorization });
    const [, action, wanted = '', name = ''] = /acme\/tiny\/(revision|tree|resolve)\/(\w+)\/?([^?]*)/.exec(path) ?? [];
    const sha = wanted === 'main' ? hub.main : wanted;
    const files = COMMITS[sha];
    const bytes = files?.[name];
    if (!files) response.writeHead(404).end();
    else if (action === 'revision') response.end(JSON.stringify({ id: 'acme/tiny', sha }));
    else if (action === 'tree') {
      response.end(
        JSON.stringify(Object.entries(files).map(([path, { length }]) => ({ type: 'file', path, size: length }))),
      );
    } else if (bytes && hub.fault && name === 'model.safetensors') hub.fault(response, bytes.subarray(0, 2000));
    else response.end(bytes);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const work = new Workdir({ HF_ENDPOINT: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
  Object.assign(work.env, { HF_HUB_CACHE: work.path('models'), HF_TOKEN: 'hf_test', HF_HUB_OFFLINE: '' });
  work.write('q.yaml', 'questions:\n  topic: {kind: choice, instructions: What is it?, criteria: [greeting, bill]}\n');
  const hub: Hub = { main: FIRST, fault: undefined, calls: [], work };
  return hub;
}

function filesOf(work: Workdir): string[] {
  return readdirSync(work.path(`models/models--acme--tiny/snapshots/${FIRST}`));
}

function isIncomplete(name: string): boolean {
  return name.endsWith('.incomplete');
}

test('a model is fetched once, with the token, and keeps its revision when the hub moves on', async () => {
  const hub = await startHub();
  const modelOf = async (command: string): Promise<object> => parseLines((await hub.work.run(command)).stdout)[0];
  expect(await modelOf(LABEL)).toMatchObject({ model: 'local:acme/tiny@aaaaaaa' });
  expect(new Set(hub.calls.splice(0).map(({ token }) => token))).toEqual(new Set(['Bearer hf_test']));
  hub.main = SECOND;
  expect(await modelOf(LABEL)).toMatchObject({ model: 'local:acme/tiny@aaaaaaa', cached: true });
  expect(hub.calls).toEqual([]);
  expect(await modelOf(`${LABEL}@${SECOND}`)).toMatchObject({ model: 'local:acme/tiny@bbbbbbb', cached: false });
});

test('a trained model fetches the very encoder that it was trained with', async () => {
  const hub = await startHub();
  const { work } = hub;
  work.write('q.yaml', work.read('q.yaml').replace(']}', '], gold: topic}'));
  work.write('rows.csv', 'text,topic\nhello,greeting\nhi,greeting\npay,bill\nowe,bill\n');
  expect((await work.run('train rows.csv -q q.yaml -o mine --encoder acme/tiny')).code).toBe(0);
  hub.main = SECOND;
  work.env.HF_HUB_CACHE = work.path('another machine');
  expect((await work.run('label --state hello -q q.yaml -m local:./mine')).code).toBe(0);
  expect(readdirSync(work.path('another machine/models--acme--tiny/snapshots'))).toEqual([FIRST]);
});

test('a stored model of format 1 gives the answers that it gave when it was trained', async () => {
  const { work } = await startHub();
  cpSync(join(import.meta.dirname, 'model-format-1'), work.path('mine'), { recursive: true });
  work.write('new.csv', 'text\nHello there!\nI owe 12 euros on my café bill\n');
  const { stdout } = await work.run('label new.csv -q q.yaml -m local:./mine');
  expect(parseLines(stdout).map(({ answers }) => answers.topic.probabilities.greeting)).toEqual([
    expect.closeTo(0.99906, 4),
    expect.closeTo(0.00024, 4),
  ]);
});

test.each<[string, NonNullable<Hub['fault']>]>([
  ['ends early', (response, half) => response.end(half)],
  ['breaks', (response, half) => response.write(half, () => response.destroy())],
  ['stalls', (response, half) => response.write(half)],
])('a download that %s leaves no part of a file, and the next run completes it', async (_, fault) => {
  const hub = await startHub();
  hub.fault = fault;
  hub.work.env.HF_HUB_DOWNLOAD_TIMEOUT = '3';
  const { code, stderr } = await hub.work.run(LABEL);
  expect([code, filesOf(hub.work)]).toEqual([4, ['config.json']]);
  expect(stderr).toContain('Could not download acme/tiny');
  hub.fault = undefined;
  expect((await hub.work.run(LABEL)).code).toBe(0);
});

test.each(['SIGINT', 'SIGKILL'] as const)('a download survives %s', async (signal) => {
  const hub = await startHub();
  hub.fault = (response, half) => response.write(half);
  const { child, finished } = hub.work.start(LABEL.split(' '));
  await until(() => hub.calls.some(({ path }) => path.endsWith('safetensors')));
  await until(() => filesOf(hub.work).some(isIncomplete));
  child.kill(signal);
  expect((await finished).code).toBe(signal === 'SIGINT' ? 130 : null);
  hub.fault = undefined;
  expect((await hub.work.run(LABEL)).code).toBe(0);
  expect(filesOf(hub.work).filter(isIncomplete)).toEqual([]);
});

test('an unknown model, and offline mode before a download, each say what to do', async () => {
  const { work, calls } = await startHub();
  expect(await work.run(`${LABEL}x`)).toMatchObject({ code: 4, stderr: expect.stringContaining('HTTP 404') });
  calls.length = 0;
  work.env.HF_HUB_OFFLINE = '1';
  expect(await work.run(LABEL)).toMatchObject({ code: 4, stderr: expect.stringContaining('HF_HUB_OFFLINE is set') });
  expect(calls).toEqual([]);
});

test('an encoder alone refuses a bare yes/no question', async () => {
  const { work } = await startHub();
  work.write('q.yaml', 'questions:\n  urgent: {kind: noul, instructions: Is it urgent?}\n');
  expect(await work.run(LABEL)).toMatchObject({ code: 2, stderr: expect.stringContaining('cannot answer urgent') });
});

test('a model that cannot be loaded stops the run and says why', async () => {
  const { work } = await startHub();
  await work.run(LABEL);
  work.write(`models/models--acme--tiny/snapshots/${FIRST}/model.safetensors`, 'cut');
  const finished = await work.run(`${LABEL} --no-cache`);
  expect(finished).toMatchObject({ code: 4, stderr: expect.stringContaining('is cut short or damaged') });
});
