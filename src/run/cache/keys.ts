import { createCipheriv, createDecipheriv, hash, randomBytes } from 'node:crypto';
import { chat } from '../../providers/chat.js';
import { questionJson } from '../../providers/system-one.js';
import type { Request, WireQuestion } from '../model.js';
import type { Seat } from '../seat.js';

const questionIds = new WeakMap<readonly WireQuestion[], string[]>();

/** Stands for the endpoint and the state. A prompted model reads its questions together, so there it stands for them too. */
export function stateKey(seat: Seat, request: Request): string {
  const sent = seat.route === 'chat' ? chat.encode('', request) : (request.identity ?? request.state);
  return hash('sha256', `${seat.endpoint}\n${request.questions[0]?.repetition ?? 0}\n${sent}`, 'base64url').slice(
    0,
    22,
  );
}

/** What each question is among those about one state. Its name plays no part, except for a prompted model. */
export function idsOf(questions: readonly WireQuestion[]): string[] {
  let ids = questionIds.get(questions);
  if (!ids) {
    ids = questions.map((question) =>
      hash('sha256', question.chat ? question.key : questionJson(question), 'base64url').slice(0, 12),
    );
    questionIds.set(questions, ids);
  }
  return ids;
}

/** An explanation may quote its row, so it is stored in a form that only someone who has the row can read. */
export function seal(answers: unknown, { state }: Request): string {
  const nonce = randomBytes(16);
  const cipher = createCipheriv('aes-256-ctr', secretOf(state), nonce);
  return Buffer.concat([nonce, cipher.update(JSON.stringify(answers)), cipher.final()]).toString('base64');
}

export function unseal(sealed: string, { state }: Request): unknown {
  const bytes = Buffer.from(sealed, 'base64');
  return JSON.parse(
    createDecipheriv('aes-256-ctr', secretOf(state), bytes.subarray(0, 16)).update(bytes.subarray(16)).toString(),
  );
}

function secretOf(state: string): Buffer {
  return hash('sha256', `seal\n${state}`, 'buffer');
}
