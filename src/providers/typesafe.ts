import { entriesOf, fieldsOf, type Listing, type Service } from './service.js';
import { systemOne } from './system-one.js';

export const typesafe: Service = {
  name: 'TypeSafe',
  keyVariable: 'TYPESAFE_API_KEY',
  baseVariable: 'TYPESAFE_BASE_URL',
  defaultBase: 'https://api.typesafe.ai',
  redundantEnding: /\/v1(?:\/systemone)?$/,
  isSelfHostable: true,
  decisions: { path: '/v1/systemone', dialect: systemOne },
  catalogue: { path: '/v1/models', read: readModels },
  maxQuestions: 64,
};

// Self-hosted servers keep OpenAI's shape for their list.
function readModels(body: unknown): Listing[] | undefined {
  const { models, data } = fieldsOf(body);
  return entriesOf(models ?? data)?.map(({ name, id }) => ({
    id: String(name ?? id),
    kinds: ['classify'],
    enabled: true,
  }));
}
