import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseLines, sharedPath, Workdir } from '../helpers/cli.js';
import { type Case, choice, choiceFile, noul, recordsOf, SPAM } from './records.js';

const recorded = sharedPath('data/recorded');
const published = (value: number) => expect.closeTo(value, 4);

test.skipIf(!recorded).each(['sms-spam', 'banking77'])(
  "Jev's answers to %s give their publisher's figures",
  async (name) => {
    const rows = parseLines(readFileSync(`${recorded}/${name}/rows.jsonl`, 'utf8'));
    const theirs = JSON.parse(readFileSync(`${recorded}/${name}/published.json`, 'utf8'));
    const isYesNo = theirs.kind === 'noul';
    const key = isYesNo ? 'spam' : 'topic';
    const cases = rows.map(
      ({ label, pred, p_top, p_true }): Case => [label, isYesNo ? noul(p_true) : choice(pred, p_top)],
    );
    const work = new Workdir();
    work.write('q.yaml', isYesNo ? SPAM : choiceFile([...new Set(rows.flatMap(({ label, pred }) => [label, pred]))]));
    work.writeRows('a.jsonl', recordsOf(key, cases));

    const ours = JSON.parse((await work.run('report a.jsonl -q q.yaml --json')).stdout).questions[key];
    expect(ours).toMatchObject({
      n_gold: theirs.n,
      accuracy: published(theirs.accuracy),
      ece: published(theirs.ece),
      auroc: published(theirs.auroc_confidence_separates_right_from_wrong),
      // Theirs sums over both answers. For banking77 it needs probabilities that were not published.
      brier: isYesNo ? published(theirs.brier / 2) : null,
      reliability: theirs.reliability.map((bin: any) => ({
        ...bin,
        stated: published(bin.stated),
        actual: published(bin.actual),
      })),
    });
    for (const [threshold, { coverage, accuracy, errors_let_through }] of Object.entries<any>(theirs.thresholds)) {
      expect(ours.thresholds).toContainEqual(
        expect.objectContaining({
          threshold: Number(threshold),
          coverage,
          accuracy: published(accuracy),
          errors: errors_let_through,
        }),
      );
    }
  },
);
