import { tidyCost } from '../run/model.js';
import { amountOf, entriesOf, fieldsOf, type Listing, type ModelKind, type Service } from './service.js';
import { systemOne } from './system-one.js';

export const orq: Service = {
  name: 'Orq',
  keyVariable: 'ORQ_API_KEY',
  baseVariable: 'ORQ_BASE_URL',
  defaultBase: 'https://my.orq.ai',
  redundantEnding: /\/v3\/router$/,
  decisions: { path: '/v3/router/decisions', dialect: systemOne },
  chatPath: '/v3/router',
  catalogue: { path: '/v2/models', read: (body) => entriesOf(body)?.map(toListing) },
  maxQuestions: 200,
};

function toListing(entry: Record<string, unknown>): Listing {
  const metadata = fieldsOf(entry.metadata);
  const kinds: ModelKind[] = metadata.supports_classify === true ? ['classify'] : [];
  if (entry.model_type === 'chat' || entry.model_type === 'embedding') kinds.push(entry.model_type);
  const isInDollars = [entry.input_currency, entry.output_currency].every(
    (currency) => !currency || currency === 'usd',
  );
  const perThousand = amountOf(entry.input_cost);
  const perMillion = (cost = 0): number => tidyCost(cost * 1000);
  return {
    id: String((entry.refId as string) || `${entry.provider as string}/${entry.model_id as string}`),
    kinds,
    enabled: entry.enabled !== false,
    price:
      isInDollars && perThousand !== undefined
        ? { input: perMillion(perThousand), output: perMillion(amountOf(entry.output_cost)) }
        : undefined,
    contextTokens: amountOf(metadata.context_window),
    bareName: entry.provider === entry.model_developer ? (entry.model_id as string) : undefined,
  };
}
