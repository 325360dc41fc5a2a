import { getSystemErrorMap } from 'node:util';
import { messageOf } from '../errors.js';

/** `no such file or directory`, without the code and the call that Node puts around it. */
export function causeOf(error: unknown): string {
  const { errno, syscall } = error as NodeJS.ErrnoException;
  return (syscall && errno !== undefined && getSystemErrorMap().get(errno)?.[1]) || messageOf(error);
}
