import { EXIT } from './exit.js';
import { say } from './say.js';

/** The first Ctrl-C or SIGTERM aborts the signal, and the second ends the process. */
export class Interruption {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  /** Set once it has happened. */
  exitCode: number | undefined;

  listen(message: string): void {
    for (const name of ['SIGINT', 'SIGTERM'] as const) {
      process.on(name, () => {
        if (this.exitCode) process.exit(EXIT[name]);
        this.exitCode = EXIT[name];
        say(message);
        this.#controller.abort();
      });
    }
  }
}
