import { hash } from 'node:crypto';
import type { Outcome, Request, WireQuestion } from '../model.js';
import type { Notify } from '../options.js';
import type { Price, Seat, SeatRequest } from '../seat.js';

/** How long Redis keeps rows and answers that nobody collects. */
export const KEPT_MS = 24 * 3_600_000;

/** What `label` says to every worker. */
export type Call =
  /** Asks for the seat, or without a request for the default model. */
  | { readonly kind: 'describe'; readonly request?: SeatRequest }
  | Invitation
  /** Stop sending, let requests in flight land, and then reply. */
  | { readonly kind: 'end'; readonly lane: string };

/** Asks workers to take a lane's jobs. It is repeated, for those that join later. */
export interface Invitation {
  readonly kind: 'serve';
  readonly lane: string;
  readonly request: SeatRequest;
  /** The `seatId` that a worker must arrive at itself. */
  readonly seatId: string;
  readonly price: Price | undefined;
  /** Caps on requests a second, by the name of all that share one. */
  readonly rates: Readonly<Record<string, number | undefined>>;
  /** Under a cost cap, `label` has reserved the price of one billed attempt for each request. */
  readonly isCapped: boolean;
  readonly hasAnswers: boolean;
}

/** `version` and `replyTo` here, and `worker` and `refusal` in a reply, must mean the same in every version. */
export type Envelope = Call & { readonly version: string; readonly replyTo: string };

export interface Reply {
  readonly worker: string;
  /** The worker's `--rate`. */
  readonly rate?: number | undefined;
  readonly model?: string;
  readonly seat?: Seat;
  /** How many open requests keep it busy, while it serves a lane. */
  readonly capacity?: number | undefined;
  readonly notices?: readonly Parameters<Notify>[];
  readonly refusal?: Refusal | undefined;
}

export interface Refusal {
  /** `unequipped`: it lacks the key or the model. `stopped`: what would end a direct run. */
  readonly cause: 'unequipped' | 'stopped' | 'mismatch';
  readonly message: string;
}

/** A job holds only the names of fields in its lane's `rows`, because a BullMQ job cannot expire. */
export interface Batch {
  readonly form: string;
  readonly ids: readonly string[];
}

/** What the requests of a job have in common. */
export interface Form extends Omit<Request, 'state'> {
  readonly seat: Pick<Seat, 'model' | 'route'>;
  /** For a pack, what each of its rows is asked. */
  readonly rowQuestions: readonly WireQuestion[] | undefined;
}

/** A request in Redis. The cache keys of its rows let a later run file its answers. */
export type Ticket = readonly [form: string, state: string, cacheKeys: readonly string[]];

export interface Report extends Outcome {
  readonly id: string;
  readonly boughtAt: number;
  /** The worker did not finish the request, which is to be sent again. */
  readonly isHandedBack?: boolean;
  /** It came back for the cost cap to allow another attempt, and fails once it has so often. */
  readonly mostAttempts?: number;
}

/** Equal for workers whose answers may share a cache key. */
export function seatId({ endpoint, model, route }: Seat): string {
  return hash('sha256', `${endpoint}\n${model}\n${route}`, 'base64url');
}
