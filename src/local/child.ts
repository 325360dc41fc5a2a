// The program of each process in a pool. Its first message says what to load, and each later one is a job.
import { on } from 'node:events';
import { messageOf } from '../errors.js';
import type { Checkpoint } from './checkpoint.js';
import { Encoder } from './encoder.js';
import { Entailer } from './entailer.js';
import { trainedAnswerer } from './trained/answerer.js';
import type { Head } from './trained/head.js';
import { ZeroShot } from './zero-shot/zero-shot.js';

export type Setup =
  | { readonly kind: 'zero-shot'; readonly entailer: Checkpoint | undefined; readonly encoder: Checkpoint | undefined }
  | { readonly kind: 'trained'; readonly encoder: Checkpoint; readonly heads: readonly Head[] }
  | { readonly kind: 'embed'; readonly encoder: Checkpoint };

export type Reply<Output> = { readonly outputs: Output[]; readonly ms: number } | { readonly error: string };

type Work = (items: never[]) => Promise<unknown[]>;

// Ctrl-C reaches the whole process group, but when to stop is for the parent to say.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
process.on('disconnect', () => process.exit());

serve().catch((error: unknown) => reply({ error: messageOf(error) }));

async function serve(): Promise<void> {
  let work: Work | undefined;
  for await (const [message] of on(process, 'message')) {
    if (work) {
      const start = performance.now();
      reply({ outputs: await work(message as never[]), ms: performance.now() - start });
    } else {
      work = await prepare(message as { setup: Setup; threads: number });
    }
  }
}

async function prepare({ setup, threads }: { setup: Setup; threads: number }): Promise<Work> {
  if (setup.kind !== 'zero-shot') {
    const loaded = await Encoder.load(setup.encoder, threads);
    return setup.kind === 'trained' ? trainedAnswerer(setup.heads, loaded) : (texts) => loaded.embed(texts);
  }
  const { encoder, entailer } = setup;
  const zeroShot = new ZeroShot(
    entailer && (await Entailer.load(entailer, threads)),
    encoder && (() => Encoder.load(encoder, threads)),
  );
  return (requests) => zeroShot.answer(requests);
}

function reply(message: Reply<unknown>): void {
  process.send?.(message);
}
