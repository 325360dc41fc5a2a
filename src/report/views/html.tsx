import { hash } from 'node:crypto';
import type { ComponentChildren, VNode } from 'preact';
import { render } from 'preact-render-to-string';
import { labelsOf, type QuestionSet } from '../../questions/question.js';
import { grouped, plural } from '../../text.js';
import type { Mistake, QuestionFigures, Report } from '../figures.js';
import { Coverage, Histogram, Reliability } from './charts.js';
import { Matrix, ROOMY_LABELS } from './matrix.js';
import { decimal } from './numbers.js';
import { adviceOf, factsOf, questionSummary, runSummary, type Section, sectionsOf } from './outline.js';
import { SCRIPT } from './page-script.js';
import { STYLE } from './page-style.js';
import {
  changeTable,
  confusedTable,
  FEW,
  flippedTable,
  judgeTable,
  labelTable,
  type Table,
  thresholdTable,
} from './tables.js';

/** The report as one page that loads nothing. It lists mistakes if the report was made with `mistakes`. */
export function renderHtml(report: Report, set: QuestionSet, title = 'Answers'): string {
  const sections = sectionsOf(report, set);
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash('sha256', SCRIPT, 'base64')}'`;
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={policy} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · classifyq report`}</title>
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
      </head>
      <body>
        <header>
          <p class="brand">classifyq report</p>
          <h1>{title}</h1>
          <p class="quiet">{runSummary(report).join(' · ')}</p>
          {report.gates?.map(({ passed, message }) => (
            <Notice kind={passed ? 'passed' : 'failed'} name={passed ? 'Gate passed' : 'Gate failed'} text={message} />
          ))}
          {report.warnings.map((warning) => (
            <Notice kind="warning" name="Warning" text={warning} />
          ))}
        </header>
        {sections.length > 1 && (
          <nav>
            {sections.map(({ question }, at) => (
              <a href={`#question-${at}`}>{question.key}</a>
            ))}
          </nav>
        )}
        {sections.map((section, at) => (
          <Question {...section} id={`question-${at}`} />
        ))}
        <script dangerouslySetInnerHTML={{ __html: SCRIPT }} />
      </body>
    </html>
  );
  return `<!doctype html>\n${render(page)}\n`;
}

function Question({ question, figures, id }: Section & { id: string }): VNode {
  const labels = labelsOf(question);
  const { histogram, reliability = [], n_gold, mistakes = [] } = figures;
  const isGraded = reliability.length > 0;
  const isRoomy = labels.length <= ROOMY_LABELS;
  const advice = adviceOf(figures);
  const labelCard = <TableCard table={labelTable(figures, labels)} size="wide" />;
  const cutOffs = <TableCard table={thresholdTable(figures)} size="third" />;
  const mistakeCard = mistakes.length > 0 && (
    <Mistakes mistakes={mistakes} figures={figures} labels={labels} size={isRoomy ? 'wide' : 'half'} />
  );
  const matrix = (
    <Card
      title="Confusion"
      hint={mistakeCard ? 'Click an orange cell for its rows.' : ''}
      size={isRoomy ? 'third' : 'full'}
    >
      <Matrix figures={figures} labels={labels} />
    </Card>
  );
  return (
    <section id={id}>
      <h2>
        {question.key} <span class="quiet">{questionSummary(figures).join(' · ')}</span>
      </h2>
      <p class="asked">{question.instructions}</p>
      <dl class="facts">
        {factsOf(figures).map(({ name, value, note }) => (
          <div>
            <dt>{name}</dt>
            <dd class="value">{value}</dd>
            <dd class="quiet">{note}</dd>
          </div>
        ))}
      </dl>
      {advice.length > 0 && (
        <div class="advice">
          {advice.map((sentence) => (
            <p>{sentence}</p>
          ))}
        </div>
      )}
      <div class="cards">
        <TableCard table={changeTable(figures)} size="full" />
        {histogram.length > 0 && (
          <Card
            title="Confidence"
            hint={isGraded ? 'Wrong answers are orange.' : 'How sure the model was.'}
            size="third"
          >
            <Histogram histogram={histogram} />
          </Card>
        )}
        {isGraded && (
          <>
            <Card title="Reliability" hint="Under the dashes, the model is too sure." size="third">
              <Reliability bins={reliability} />
            </Card>
            <Card title="Coverage against accuracy" hint="What a cut-off on probability buys." size="third">
              <Coverage {...figures} />
            </Card>
          </>
        )}
        {/* In pairs of like height. */}
        {!n_gold ? (
          <>
            <TableCard table={labelTable(figures, labels)} size="third" />
            {cutOffs}
          </>
        ) : isRoomy ? (
          [labelCard, matrix, mistakeCard, cutOffs]
        ) : (
          [labelCard, cutOffs, matrix, <TableCard table={confusedTable(figures)} size="half" />, mistakeCard]
        )}
        <TableCard table={judgeTable(figures)} size="half" />
        <TableCard table={flippedTable(figures)} size="full" />
      </div>
    </section>
  );
}

function Mistakes(props: {
  mistakes: readonly Mistake[];
  figures: QuestionFigures;
  labels: readonly string[];
  size: string;
}): VNode {
  const { mistakes, figures, labels, size } = props;
  const all = Math.round((figures.n_gold ?? 0) * (1 - (figures.accuracy ?? 0)));
  const hint =
    all > mistakes.length ? `The surest ${grouped(mistakes.length)} of ${grouped(all)}.` : `${plural(all, 'row')}.`;
  const select = (name: string, any: string): VNode => (
    <select name={name} aria-label={name}>
      <option value="">{any}</option>
      {labels.map((label) => (
        <option value={label}>{label}</option>
      ))}
    </select>
  );
  return (
    <Card title="Surest mistakes" hint={`${hint} Some may be mistakes in the gold.`} size={size}>
      <search>
        <input type="search" placeholder="Filter by text" aria-label="Filter by text" />
        {select('gold', 'Any gold')}
        {select('answer', 'Any answer')}
        <output class="quiet" />
      </search>
      <ul class="mistakes scroll">
        {mistakes.map(({ index, gold, label, probability, text }) => (
          <li data-gold={gold} data-answer={label}>
            <p dir="auto">{text}</p>
            <p class="quiet">
              row {index} · gold <b class="right">{gold}</b> · answer <b class="wrong">{label}</b>
              {probability !== null && ` at ${decimal(probability)}`}
            </p>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function TableCard({ table, size }: { table: Table; size: string }): VNode | null {
  const { title, columns, rows, words, total = 0, bars } = table;
  if (rows.length === 0) return null;
  const hint =
    rows.length <= FEW
      ? ''
      : `${total > rows.length ? `${grouped(rows.length)} of ${grouped(total)}` : grouped(rows.length)} in all; the list scrolls.`;
  const kind = (at: number): string | undefined => (words.includes(at) ? 'words' : undefined);
  return (
    <Card title={title} hint={hint} size={size}>
      <div class="scroll">
        <table class="list">
          <thead>
            <tr>
              {columns.map((column, at) => (
                <>
                  <th class={kind(at)}>{column}</th>
                  {bars && at === 0 && <th class="bar" />}
                </>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((cells, line) => (
              <tr>
                {cells.map((cell, at) => (
                  <>
                    <td class={kind(at)}>{breakable(cell)}</td>
                    {bars && at === 0 && (
                      <td class="bar">
                        <svg aria-hidden="true">
                          <rect class="right" width={`${(100 * (bars[line] ?? 0)).toFixed(1)}%`} height="100%" rx="2" />
                        </svg>
                      </td>
                    )}
                  </>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}

/** Lets a name such as card_payment_fee wrap at its underscores. */
function breakable(text: string): ComponentChildren {
  return text.split(/(?<=_)/).map((part, at) => [at > 0 && <wbr />, part]);
}

function Card(props: { title: string; hint: string; size: string; children: ComponentChildren }): VNode {
  return (
    <article class={props.size}>
      <h3>
        {props.title} <span class="quiet">{props.hint}</span>
      </h3>
      {props.children}
    </article>
  );
}

function Notice({ kind, name, text }: { kind: string; name: string; text: string }): VNode {
  return (
    <p class={`notice ${kind}`}>
      <b>{name}</b> {text}
    </p>
  );
}
