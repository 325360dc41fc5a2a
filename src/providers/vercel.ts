import type { Service } from './service.js';
import { typesafe } from './typesafe.js';

export const vercel: Service = {
  ...typesafe,
  name: 'Vercel AI Gateway',
  keyVariable: 'AI_GATEWAY_API_KEY',
  baseVariable: 'AI_GATEWAY_BASE_URL',
  defaultBase: 'https://ai-gateway.vercel.sh/typesafe',
  isSelfHostable: false,
  maxQuestions: 200,
};
