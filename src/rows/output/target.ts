import {
  accessSync,
  constants,
  createWriteStream,
  fstatSync,
  lstatSync,
  readlinkSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { basename, dirname, extname, resolve } from 'node:path';
import { ClassifyqError, codeOf, StoppedError, UsageError } from '../../errors.js';
import { causeOf } from '../file-errors.js';
import { type Destination, fileDestination, standardOutput, streamDestination } from './destination.js';

const PARTIAL = '.partial';
const STANDARD_OUTPUT = /^(?:-|\/dev\/stdout|\/dev\/fd\/1|\/proc\/self\/fd\/1)$/;
const DESCRIPTOR = /^\/(?:dev\/stderr|dev\/fd\/\d+|proc\/self\/fd\/\d+)$/;

/** What an output's name stands for. Only a `file` can be replaced as a whole. */
export interface Target {
  readonly kind: 'stdout' | 'stream' | 'file';
  /** For messages. */
  readonly name: string;
  /** With links followed, so that a link stays one. */
  readonly path: string;
}

/** Throws a UsageError for a path that cannot be written. */
export function targetOf(name: string | undefined): Target {
  if (name === undefined || STANDARD_OUTPUT.test(name)) return { kind: 'stdout', name: 'standard output', path: '-' };
  if (name === '') throw new UsageError("An output's name is empty.");
  try {
    const stats = statSync(name, { throwIfNoEntry: false });
    if (stats?.isDirectory() || /[\\/]$/.test(name)) throw new Error('it is a folder. Name a file');
    if (stats) accessSync(name, constants.W_OK);
    if (stats && (!stats.isFile() || DESCRIPTOR.test(name))) return { kind: 'stream', name, path: name };
    const path = stats ? realpathSync(name) : followLinks(name);
    accessSync(dirname(path), constants.W_OK);
    return { kind: 'file', name, path };
  } catch (error) {
    throw unwritable(name, error);
  }
}

export function openTarget(target: Target): Destination {
  if (target.kind === 'stdout') return standardOutput();
  try {
    if (target.kind === 'stream') {
      const mayBeTerminal = statSync(target.path).isCharacterDevice();
      return streamDestination(createWriteStream(target.path, { flags: 'a' }), mayBeTerminal);
    }
    return fileDestination(target.path, partialPathOf(target.path));
  } catch (error) {
    throw unwritable(target.name, error);
  }
}

/** The open descriptor that a target names, if it names one. */
export function descriptorOf({ kind, path }: Target): number | undefined {
  if (kind === 'stdout') return 1;
  return DESCRIPTOR.test(path) ? Number(/\d+$/.exec(path)?.[0] ?? 2) : undefined;
}

export function partialPathOf(path: string): string {
  return `${stemOf(path)}${PARTIAL}${extname(path)}`;
}

export function isPartialPath(path: string): boolean {
  return stemOf(path).endsWith(PARTIAL);
}

export function stemOf(path: string): string {
  return path.slice(0, path.length - extname(path).length);
}

/** Whether writing to `output` would change one of `inputs`, under whatever name. `-` is the standard stream. */
export function isAmong(output: string, inputs: readonly string[]): boolean {
  const written = statsOf(output, 1);
  if (!written?.isFile()) return false;
  return inputs.map((input) => statsOf(input, 0)).some((read) => read?.ino === written.ino && read.dev === written.dev);
}

export function unwritable(name: string, error: unknown): UsageError {
  return new UsageError(`Cannot write ${name}: ${causeOf(error)}.`);
}

/** What a failed write means for the run. A closed pipe stays as it is, to end the run quietly. */
export function stoppedBy(error: unknown, { name }: Target): unknown {
  if (error instanceof ClassifyqError || codeOf(error) === 'EPIPE') return error;
  return new StoppedError(`Cannot write ${name}: ${causeOf(error)}. Put that right and run the same command again.`);
}

function statsOf(path: string, standardStream: number): Stats | undefined {
  return path === '-' ? fstatSync(standardStream) : statSync(path, { throwIfNoEntry: false });
}

function followLinks(path: string): string {
  const folder = realpathSync(dirname(path));
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? followLinks(resolve(folder, readlinkSync(path))) : resolve(folder, basename(path));
}
