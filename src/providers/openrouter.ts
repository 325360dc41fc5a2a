import { tidyCost } from '../run/model.js';
import { amountOf, entriesOf, fieldsOf, type Listing, type Service } from './service.js';
import { systemOne } from './system-one.js';

export const openrouter: Service = {
  name: 'OpenRouter',
  keyVariable: 'OPENROUTER_API_KEY',
  baseVariable: 'OPENROUTER_BASE_URL',
  defaultBase: 'https://openrouter.ai/api',
  redundantEnding: /\/v1$/,
  decisions: { path: '/v1/systemone', dialect: systemOne },
  catalogue: {
    path: '/v1/models?output_modalities=decisions',
    read: (body) => entriesOf(fieldsOf(body).data)?.map(toListing),
  },
  maxQuestions: 200,
};

function toListing({ id, pricing, architecture }: Record<string, unknown>): Listing {
  const outputs = JSON.stringify(fieldsOf(architecture).output_modalities ?? []);
  const perToken = amountOf(fieldsOf(pricing).prompt);
  return {
    id: String(id),
    // Only its decision models can be called with this prefix.
    kinds: /decision|\/jev-(?!router)/.test(`${outputs} ${String(id)}`) ? ['classify'] : [],
    enabled: true,
    price: perToken === undefined ? undefined : { input: tidyCost(perToken * 1e6), output: 0 },
  };
}
