import { addUsage, FREE, type Model, type Outcome, type Request, type Result, type Usage } from '../model.js';
import { isUnanswered, packRequest, resultsOfRow } from './layout.js';

/** Asks for several rows at once. A pack that fails is halved until only the guilty row does. Each row resolves as soon as it can. */
export function sendPack(model: Model, requests: readonly Request[]): Promise<Outcome>[] {
  if (requests.length === 1) return [model.ask(requests[0] as Request)];
  const settled = model.ask(packRequest(requests)).then((outcome) => {
    const shares = shareOut(outcome, requests);
    if (outcome.failure?.action === 'stop') return shares;
    // A few rows with no answer are guilty themselves. Many, or a cut one, show a fault of the pack.
    const isSpoiled = shares.map(({ results }) => results.every(isUnanswered));
    const isPackFault = isSpoiled.filter(Boolean).length > requests.length / 2;
    const again = [...shares.keys()].filter((at) => (isPackFault && isSpoiled[at]) || shares[at]?.results.some(isCut));
    const half = Math.ceil(again.length / 2);
    const retried = [again.slice(0, half), again.slice(half)]
      .filter(({ length }) => length > 0)
      .flatMap((part) =>
        sendPack(
          model,
          part.map((at) => requests[at] as Request),
        ),
      );
    return shares.map(
      (share, at) => retried[again.indexOf(at)]?.then((second) => alsoPaying(second, share.usage)) ?? share,
    );
  });
  return requests.map((_, at) => settled.then((outcomes) => outcomes[at] as Outcome | Promise<Outcome>));
}

export function alsoPaying(outcome: Outcome, usage: Usage): Outcome {
  return { ...outcome, usage: addUsage(outcome.usage, usage) };
}

function isCut({ failure }: Result): boolean {
  return failure?.action === 'too_long';
}

/** Each row pays by the length of its state, and an equal part for the questions. Tokens stay whole, and add up. */
function shareOut({ results, usage, failure }: Outcome, requests: readonly Request[]): Outcome[] {
  const count = results.length / requests.length;
  const weights = requests.map(({ state }) => state.length + 150 * count);
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  let before = 0;
  return weights.map((weight, at) => {
    const part = (tokens: number): number =>
      Math.round((tokens * (before + weight)) / total) - Math.round((tokens * before) / total);
    const cost = usage.cost && (usage.cost * weight) / total;
    const share =
      usage === FREE
        ? FREE
        : { input_tokens: part(usage.input_tokens), output_tokens: part(usage.output_tokens), cost };
    before += weight;
    return { results: resultsOfRow(results, at, count), usage: share, failure };
  });
}
