import { type Halt, stopFailure } from './halt.js';
import type { Model } from './model.js';

const SUSPECT_ROWS = 20;

/** Stops a run whose first rows are all rejected, because that is a fault of the run, not of those rows. */
export function watchingRejections(model: Model, halt: Halt, hasAnswers: () => boolean): Model {
  let sent = 0;
  let rejected = 0;
  return {
    ask(request) {
      const outcome = model.ask(request);
      if (++sent > SUSPECT_ROWS) return outcome;
      return outcome.then((first) => {
        if (first.failure?.action === 'rejected' && ++rejected === SUSPECT_ROWS && !hasAnswers()) {
          halt.stop(
            stopFailure(
              `The first ${SUSPECT_ROWS} rows were all rejected. ${first.failure.message} See what is sent with \`classifyq body\`.`,
            ),
          );
        }
        return first;
      });
    },
    capacity: () => model.capacity(),
  };
}
