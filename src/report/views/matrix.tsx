import type { VNode } from 'preact';
import { grouped, plural } from '../../text.js';
import type { QuestionFigures } from '../figures.js';

/** With more labels than this, cells are small and the unused labels are left out. */
export const ROOMY_LABELS = 6;

/** The confusion matrix, shaded by each cell's share of its row. A table, so that its headings stay in view. */
export function Matrix({ figures, labels }: { figures: QuestionFigures; labels: readonly string[] }): VNode {
  const { confusion = {}, counts } = figures;
  const support = (label: string): number => figures.labels?.[label]?.support ?? 0;
  const isRoomy = labels.length <= ROOMY_LABELS;
  const shown = isRoomy ? labels : labels.filter((label) => support(label) || counts[label]);
  const isDense = shown.length > 24;
  const cell = (gold: string, label: string): VNode => {
    const n = confusion[gold]?.[label] ?? 0;
    if (n === 0) return <td>{isRoomy && 0}</td>;
    const strength = Math.sqrt(n / support(gold));
    return (
      <td
        class={`${gold === label ? 'right' : 'wrong'}${strength > 0.7 ? ' strong' : ''}`}
        style={`--fill:${Math.round(strength > 0.7 ? 70 + 30 * strength : 14 + 55 * strength)}%`}
        title={`Gold ${gold}, answer ${label}: ${plural(n, 'row')}`}
      >
        {(!isDense || n < 100) && grouped(n)}
      </td>
    );
  };
  return (
    <div class="scroll tall">
      <table class={`matrix ${shown.length <= 3 ? 'roomy' : isDense ? 'turned dense' : 'turned'}`}>
        <thead>
          <tr>
            <th>gold ↓&ensp;answer →</th>
            {shown.map((label) => (
              <th scope="col" title={label}>
                <span>{label}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((gold) => (
            <tr>
              <th scope="row" title={gold}>
                <span>{gold}</span>
              </th>
              {shown.map((label) => cell(gold, label))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
