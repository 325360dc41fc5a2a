import type { Command } from 'commander';
import { addBody } from './body.js';
import { addCache } from './cache.js';
import { addCheck } from './check.js';
import { addDraft } from './draft.js';
import { addLabel } from './label.js';
import { addModels } from './models.js';
import { addReport } from './report.js';
import { addTrain } from './train.js';
import { addWorker } from './worker.js';

/** Declares every command. Each loads its own code only when it runs. */
export function addCommands(program: Command): void {
  addLabel(program);
  addCheck(program);
  addReport(program);
  addTrain(program);
  addBody(program);
  addModels(program);
  addDraft(program);
  addWorker(program);
  addCache(program);
}
