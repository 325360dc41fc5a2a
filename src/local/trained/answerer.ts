import { isObject } from '../../rows/exact-json.js';
import { fieldValue, pathTo } from '../../rows/fields.js';
import { Row } from '../../rows/row.js';
import type { Failure, Request } from '../../run/model.js';
import type { Judgement } from '../answers.js';
import type { Encoder } from '../encoder.js';
import { isOneText, stateText } from '../state-text.js';
import { softmax } from '../vectors.js';
import { featureMaker } from './features.js';
import { type Head, logitsOf } from './head.js';

type Reader = Head & { readonly featuresOf: ReturnType<typeof featureMaker> };

/** Answers the questions that `heads` were trained for. */
export function trainedAnswerer(
  heads: readonly Head[],
  encoder: Encoder,
): (requests: readonly Request[]) => Promise<Judgement[][]> {
  const readers = new Map(heads.map((head) => [head.key, { ...head, featuresOf: featureMaker(head) }]));
  return async (requests) => {
    const asks = requests.map((request) => {
      const state: unknown = JSON.parse(request.state);
      return request.questions.map(({ key }) => {
        const head = readers.get(key) as Reader;
        return { head, text: textFor(head, state) };
      });
    });
    const texts = [...new Set(asks.flat().flatMap(({ text }) => (typeof text === 'string' ? text : [])))];
    const embeddings = new Map((await encoder.embed(texts)).map((embedding, at) => [texts[at], embedding]));
    return asks.map((row) =>
      row.map(({ head, text }) => {
        if (typeof text !== 'string') return text;
        const features = head.featuresOf(text, embeddings.get(text) as Float32Array);
        return softmax(logitsOf(head.weights, head.labelCount, features));
      }),
    );
  };
}

/**
 * A state's text as at training: the same fields, in the same order. A lone text may have any name. A field may be
 * absent, unless the row has an unknown one, which could be the same under another name.
 */
export function textFor({ key, fields }: Pick<Head, 'key' | 'fields'>, state: unknown): string | Failure {
  if (!isObject(state)) return stateText(state);
  const known = fields.filter((field) => pathTo(state, field));
  const used = new Set(known.map((field) => pathTo(state, field)?.[0]));
  if (known.length > 0 && (known.length === fields.length || Object.keys(state).every((name) => used.has(name)))) {
    return stateText(Object.fromEntries(known.map((field) => [field, fieldValue(Row.of(state), field)])));
  }
  if (fields.length <= 1 && isOneText(state)) return stateText(state);
  const message = `The model learnt ${key} from ${fields.join(', ') || 'one text'}, and the row has ${Object.keys(state).join(', ')}. Rename its fields, or choose with --state-fields.`;
  return { kind: 'unknown', action: 'rejected', message };
}
