import { type Env, variable } from '../env.js';
import { StoppedError, UsageError } from '../errors.js';
import { didYouMean } from '../text.js';
import { fetchCatalogue } from './catalogue.js';
import { Http } from './http.js';
import { knownDecisionModel } from './known-models.js';
import type { Listing, ModelKind } from './service.js';
import { type Account, accountOf, type Prefix, requireKey, SERVICES } from './target.js';

export interface ModelsOptions {
  /** @default 'classify' */
  kind?: ModelKind | undefined;
  /** A prefix such as `orq`. By default, every service whose key or base URL is set. */
  provider?: string | undefined;
  /** Where keys and base URLs are read. @default process.env */
  env?: Env | undefined;
}

export interface ListedModel {
  /** What `-m` takes. */
  id: string;
  /** USD per million tokens, or null when unknown. */
  input_price: number | null;
  output_price: number | null;
}

/** The models that the keys at hand can call. A catalogue that cannot be read is an error, never an empty list. */
export async function models({
  kind = 'classify',
  provider,
  env = process.env,
}: ModelsOptions = {}): Promise<ListedModel[]> {
  const http = new Http(env);
  try {
    const lists = accountsToList(kind, provider, env).map(async (account) => {
      const listings = await fetchCatalogue(http, account);
      if (!Array.isArray(listings))
        throw new StoppedError(`Cannot read the models of ${account.service.name}. ${listings.message}`);
      return listings
        .filter(({ enabled, kinds }) => enabled && kinds.includes(kind))
        .map((listing) => toListed(listing, account, kind));
    });
    return (await Promise.all(lists)).flat();
  } finally {
    await http.close();
  }
}

function accountsToList(kind: ModelKind, provider: string | undefined, env: Env): Account[] {
  const prefixes = Object.keys(SERVICES) as Prefix[];
  const named = provider?.replace(/:$/, '');
  if (named !== undefined && !prefixes.includes(named as Prefix)) {
    throw new UsageError(`There is no provider "${named}".${didYouMean(named, prefixes)} Use ${prefixes.join(', ')}.`);
  }
  const isSetUp = (prefix: Prefix): boolean => {
    const { keyVariable, baseVariable, isSelfHostable } = SERVICES[prefix];
    // These two share their variables, and so their list.
    if (prefix === (kind === 'classify' ? 'chat' : 'openai')) return false;
    return Boolean(variable(env, keyVariable) ?? (isSelfHostable && variable(env, baseVariable)));
  };
  const accounts = (named ? [named as Prefix] : prefixes.filter(isSetUp)).map((prefix) => accountOf(prefix, env));
  if (accounts.length === 0) {
    const keys = new Set(prefixes.map((prefix) => SERVICES[prefix].keyVariable));
    throw new UsageError(`No key is set. Set one of ${[...keys].join(', ')}.`);
  }
  accounts.forEach(requireKey);
  return accounts;
}

function toListed({ id, price }: Listing, { prefix }: Account, kind: ModelKind): ListedModel {
  const known = price ?? (kind === 'classify' && prefix !== 'orq' ? knownDecisionModel(id)?.price : undefined);
  return {
    id: prefix === 'orq' ? id : `${prefix}:${id}`,
    input_price: known?.input ?? null,
    output_price: known?.output ?? null,
  };
}
