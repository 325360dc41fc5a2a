import { closeSync, fstatSync, openSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import Database from 'libsql';
import { codeOf, UsageError } from '../../errors.js';
import { type Target, unwritable } from './target.js';

/** By lock file. Also keeps each connection from being collected, which would free its lock. */
const held = new Map<string, Database.Database>();

/**
 * Keeps other runs off an output until the function that it returns is called. Node cannot lock a file, but SQLite
 * can, and the system frees such a lock when its process is killed.
 */
export function lockOutput(target: Target): () => void {
  const path = join(dirname(target.path), `.${basename(target.path)}.lock`);
  const busy = new UsageError(`Another run is writing ${target.name}. Wait for it, or choose another output.`);
  if (held.has(path)) throw busy;
  let file: number | undefined;
  let database: Database.Database | undefined;
  const close = (): void => {
    database?.close();
    if (file !== undefined) closeSync(file);
  };
  try {
    file = openSync(path, 'a');
    database = new Database(path, { timeout: 0 });
    database.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    // A run that ended just now has removed the file that we locked.
    if (statSync(path, { throwIfNoEntry: false })?.ino !== fstatSync(file).ino) throw busy;
  } catch (error) {
    close();
    throw error === busy || codeOf(error) === 'SQLITE_BUSY' ? busy : unwritable(target.name, error);
  }
  held.set(path, database);
  return () => {
    if (!held.delete(path)) return;
    // Windows cannot remove an open file. Elsewhere, closing first would let a run lock a file that is about to go.
    if (process.platform === 'win32') close();
    rmSync(path, { force: true });
    if (process.platform !== 'win32') close();
  };
}
