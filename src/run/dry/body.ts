import { systemOne } from '../../providers/system-one.js';
import { needsKey } from '../../providers/target.js';
import type { QuestionSet } from '../../questions/question.js';
import { errandsOf } from '../groups.js';
import type { Rows } from '../intake.js';
import { type PlanOptions, settle } from '../options.js';
import { type Dispatch, DryPacker, rehearse } from './rehearsal.js';

export interface RequestBody {
  /** The exact text that is posted. */
  body: string;
  /** Null for a local model, which gets the same request without a network. */
  url: string | null;
  /** The name of the variable that holds the key, or null where none is sent. */
  keyVariable: string | null;
}

/** Each row's first requests as `label` sends them, before the cache. With no rows, those for a sample. It needs no key or network. */
export async function* body(
  rows: Rows,
  questions: QuestionSet,
  options: PlanOptions = {},
): AsyncGenerator<RequestBody> {
  const settings = settle(options);
  const { notify, truncate = false } = settings;
  const { plan, targets, batches, hasRows, warnings } = await rehearse(rows, questions, settings);
  for (const warning of warnings) notify(warning, 'warning');
  if (!hasRows) notify('There are no rows, so this is for a sample state.', 'info');
  const encoded = ({ seat, request }: Dispatch): RequestBody => {
    const target = targets.get(seat);
    if (!target) return { body: systemOne.encode(seat.name, request), url: null, keyVariable: null };
    const keyVariable = target.key || needsKey(target) ? target.service.keyVariable : null;
    return { body: target.dialect.encode(target.model, request), url: target.url.href, keyVariable };
  };
  const packer = new DryPacker(settings.packSize);
  for await (const batch of batches) {
    for (const row of batch) {
      if (row.error !== undefined) notify(`Not sent: ${row.error}`, 'warning');
      for (const { group, request, isHopeless } of row.error === undefined
        ? errandsOf(row, plan.first, truncate)
        : []) {
        if (isHopeless)
          notify("Not sent: a row is far over the model's limit. --truncate would send its start and end.", 'warning');
        else for (const dispatch of packer.add({ seat: group.seat, request })) yield encoded(dispatch);
      }
    }
  }
  yield* packer.end().map(encoded);
}
