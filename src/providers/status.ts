import { isObject } from '../rows/exact-json.js';
import type { Action, Failure } from '../run/model.js';
import type { Headers, Reply } from './http.js';
import { amountOf, entriesOf, fieldsOf } from './service.js';
import type { Account } from './target.js';

type Caller = Account & { readonly model?: string };

interface Complaint {
  readonly message: string;
  /** Every code and type that the body gives, joined. */
  readonly codes: string;
  readonly isJson: boolean;
  /** A list of schema violations, none of which is in the state. */
  readonly blamesQuestions: boolean;
}

const TOO_LONG =
  /max_tokens_exceeded|context_length_exceeded|exceed_context_size|longer than the context|maximum context length/i;
const SPENT = /budget_exceeded|insufficient_quota|credit_balance_exhausted|(?:spend|usage)_limit_exceeded/;
const UNKNOWN_MODEL =
  /(?:unknown|invalid|not a valid) model|model\b.{0,80}(?:not found|does not exist)|model_not_found/i;
const BAD_QUESTION = /api_usage_error|too many (?:choices|score levels)|criteria must contain|options at most/i;

/** The one mapping from an HTTP error, of any service, to what the run does next. */
export function statusFailure(reply: Reply, target: Caller): Failure {
  const complaint = readComplaint(reply.text);
  const [action, advice = ''] = decide(reply, complaint, target);
  const said = withoutKey(complaint.message, target).replace(/\s+/g, ' ').trim().slice(0, 300).replace(/\.$/, '');
  return {
    kind: 'api_status',
    action,
    message: `HTTP ${reply.status} from ${target.service.name}${said && `: ${said}`}. ${advice}`.trim(),
    retryAfterMs: retryAfterMs(reply.headers),
  };
}

export function withoutKey(text: string, { key }: Account): string {
  // A very short key is a placeholder, and would match ordinary words.
  return key && key.length > 3 ? text.replaceAll(key, '[key]') : text;
}

function decide({ status, headers, text }: Reply, complaint: Complaint, target: Caller): [Action, advice?: string] {
  const { keyVariable, baseVariable, catalogue } = target.service;
  const said = `${complaint.codes} ${complaint.message}`;
  const pickModel = `Pick a model that ${catalogue ? '`classifyq models` lists' : 'the service has'}.`;
  if (status === 401) return ['stop', `Check ${keyVariable}.`];
  if (status === 402 || SPENT.test(complaint.codes)) return ['stop', 'Add credit or raise the budget.'];
  if (status === 403) {
    if (!complaint.isJson || /flagged|moderation/i.test(said)) return ['rejected', 'The service blocked this text.'];
    return ['stop', `Check ${keyVariable}, and that its account may call this model.`];
  }
  if (status === 404 && UNKNOWN_MODEL.test(said)) return ['stop', pickModel];
  if (status === 404 || status === 405 || status < 400) {
    const age = target.prefix === 'orq' ? ' A gateway older than 4.16 has no decisions route.' : '';
    return ['stop', `Check ${baseVariable} and the model's name.${age}`];
  }
  if (status === 407) return ['stop', 'Check the proxy and its password.'];
  if (status === 501) return ['stop', 'Load a decision model in the server.'];
  if (headers['x-should-retry'] === 'false') return ['rejected'];
  if (status === 429) return ['throttled'];
  if (status === 503 || status === 529) return ['overloaded'];
  const isConflict = status === 409 && keyVariable === 'OPENAI_API_KEY';
  if (status === 408 || status >= 499 || isConflict || headers['x-should-retry'] === 'true') return ['retry'];
  // A 422 echoes the row, whose words must not be taken for the service's.
  if (status === 413 || TOO_LONG.test(status === 422 ? said : text)) return ['too_long'];
  if (/overloaded/i.test(said)) return ['overloaded'];
  const namesModel =
    target.prefix === 'orq' && status === 400 && target.model && complaint.message.includes(target.model);
  if (/does not support classify/.test(said) || UNKNOWN_MODEL.test(said) || namesModel) return ['stop', pickModel];
  if (BAD_QUESTION.test(said) || complaint.blamesQuestions) return ['stop', 'This server cannot take these questions.'];
  return [status === 400 || status === 422 ? 'rejected' : 'fail'];
}

function readComplaint(text: string): Complaint {
  let body: Record<string, unknown>;
  try {
    body = fieldsOf(JSON.parse(text));
  } catch {
    return { message: /^\s*</.test(text) ? 'a web page' : text, codes: '', isJson: false, blamesQuestions: false };
  }
  const inner = body.error ?? body.detail ?? body;
  const violations = entriesOf(inner);
  const { message, code, type, error_type: errorType } = isObject(inner) ? inner : fieldsOf({ message: inner });
  const codes = [code, type, errorType].filter((part) => typeof part === 'string').join(' ');
  // A violation's `input` can hold the whole request, so only its place and message are kept.
  const listed = violations?.map(({ loc, msg }) => `${[loc].flat().join('.')}: ${String(msg)}`).join('; ');
  return {
    message: listed ?? (typeof message === 'string' ? message : codes),
    codes,
    isJson: true,
    blamesQuestions: violations?.every(({ loc }) => ![loc].flat().includes('state')) ?? false,
  };
}

function retryAfterMs(headers: Headers): number | undefined {
  const written = [headers['retry-after']].flat()[0];
  const seconds = amountOf(written);
  const wait =
    amountOf(headers['retry-after-ms']) ??
    (seconds === undefined ? Date.parse(written ?? '') - Date.now() : seconds * 1000);
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
