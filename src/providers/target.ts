import { type Env, variable } from '../env.js';
import { UsageError } from '../errors.js';
import type { Judge, Route } from '../questions/question.js';
import { chat } from './chat.js';
import { chatServer, openai } from './openai.js';
import { openrouter } from './openrouter.js';
import { orq } from './orq.js';
import type { Dialect, Service } from './service.js';
import { typesafe } from './typesafe.js';
import { vercel } from './vercel.js';

export const SERVICES = { orq, typesafe, openrouter, vercel, openai, chat: chatServer } as const;
export type Prefix = keyof typeof SERVICES;

/** A service as the environment sets it up. */
export interface Account {
  readonly prefix: Prefix;
  readonly service: Service;
  readonly base: string;
  readonly key: string | undefined;
}

export interface HostedModel extends Account {
  readonly model: string;
}

/** A hosted model whose route is known. */
export interface Target extends HostedModel {
  readonly route: Route;
  readonly url: URL;
  readonly dialect: Dialect;
}

export function isLocal(id: string): boolean {
  return id === 'local' || id.startsWith('local:');
}

/** Jev, through the first service that has a key. */
export function defaultModel(env: Env, needsKey: boolean): string {
  if (!variable(env, 'ORQ_API_KEY') && variable(env, 'TYPESAFE_API_KEY')) {
    return `typesafe:${variable(env, 'TYPESAFE_DEFAULT_MODEL') ?? 'jev-latest'}`;
  }
  if (needsKey && !variable(env, 'ORQ_API_KEY')) {
    throw new UsageError(
      'No model to ask. Set ORQ_API_KEY or TYPESAFE_API_KEY for Jev, or add -m local, which needs no key.',
    );
  }
  return 'typesafe/jev-latest';
}

/** Reads `PROVIDER:MODEL`. With no known prefix the id is Orq's. */
export function hostedModel({ model: id, route }: Judge, env: Env): HostedModel {
  const head = id.slice(0, Math.max(0, id.indexOf(':')));
  const hasPrefix = Object.hasOwn(SERVICES, head);
  const model = hasPrefix ? id.slice(head.length + 1) : id;
  if (!model.trim())
    throw new UsageError(`"${id}" names no model. Write it as PROVIDER:MODEL, such as typesafe:jev-latest.`);
  const account = accountOf(hasPrefix ? (head as Prefix) : 'orq', env);
  if (route && !routesOf(account.service).includes(route)) {
    throw new UsageError(`${id} cannot take route: ${route}. Only Orq's models have both routes.`);
  }
  return { ...account, model };
}

export function accountOf(prefix: Prefix, env: Env): Account {
  const service: Service = SERVICES[prefix];
  const written = variable(env, service.baseVariable) ?? service.defaultBase;
  const url = URL.canParse(written) ? new URL(written) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new UsageError(`${service.baseVariable} must be a plain http or https URL, such as ${service.defaultBase}.`);
  }
  const key = variable(env, service.keyVariable);
  if (key && /[^ -~]/.test(key))
    throw new UsageError(`${service.keyVariable} has a character that no key has. Set it again.`);
  const base = `${url.origin}${url.pathname}`.replace(/\/+$/, '').replace(service.redundantEnding ?? /$^/, '');
  return { prefix, service, base, key };
}

export function needsKey({ service, base }: Account): boolean {
  return !(service.isSelfHostable && base !== service.defaultBase);
}

export function requireKey(account: Account): void {
  if (account.key || !needsKey(account)) return;
  const { keyVariable, baseVariable, name, isSelfHostable } = account.service;
  const otherWay = isSelfHostable ? `set ${baseVariable} to a server of your own` : 'use -m local, which needs no key';
  throw new UsageError(`${keyVariable} is not set. Set it to your key for ${name}, or ${otherWay}.`);
}

export function routesOf({ decisions, chatPath }: Service): Route[] {
  return [...(decisions ? ['decisions' as const] : []), ...(chatPath === undefined ? [] : ['chat' as const])];
}

export function targetOf(hosted: HostedModel, route: Route): Target {
  const { decisions, chatPath } = hosted.service;
  const { path, dialect } =
    route === 'decisions' && decisions ? decisions : { path: `${chatPath}/chat/completions`, dialect: chat };
  return { ...hosted, route, url: new URL(hosted.base + path), dialect };
}

export function headersOf({ key }: Account): Record<string, string> {
  return { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
}
