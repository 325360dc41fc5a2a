import type { ComponentChildren, VNode } from 'preact';
import { grouped, plural } from '../../text.js';
import type { QuestionFigures } from '../figures.js';
import { denoise } from '../metrics/arithmetic.js';
import type { Bin } from '../metrics/calibration.js';
import { share } from './numbers.js';

interface Axis {
  readonly title: string;
  readonly ticks: readonly number[];
  readonly format: (tick: number) => string;
}

type Scale = (value: number) => number;

const [WIDTH, HEIGHT] = [360, 250];
const [LEFT, RIGHT, TOP, BOTTOM] = [44, 344, 26, 210];

const wholePercent = (tick: number): string => `${denoise(tick * 100)}%`;
const compact = new Intl.NumberFormat('en', { notation: 'compact' });

export function Histogram({ histogram }: Pick<QuestionFigures, 'histogram'>): VNode {
  const x = {
    title: 'probability of the label',
    ticks: ticks(histogram.find(({ n }) => n > 0)?.lo ?? 0, 1, 0.1),
    format: String,
  };
  const most = Math.max(...histogram.map(({ n }) => n));
  const y = { title: 'rows', ticks: ticks(0, most, 1), format: (tick: number) => compact.format(tick) };
  return (
    <Chart label="Rows by the probability of their label" x={x} y={y}>
      {(across, up) =>
        histogram
          .filter(({ n }) => n > 0)
          .map(({ lo, hi, n, wrong }) => {
            const bar = (kind: string, rows: number): VNode => {
              // One row must show beside a million.
              const height = Math.max(rows > 0 ? 1.5 : 0, BOTTOM - up(rows));
              return (
                <rect
                  class={kind}
                  x={across(lo) + 1}
                  width={across(hi) - across(lo) - 2}
                  y={BOTTOM - height}
                  height={height}
                />
              );
            };
            return (
              <g>
                <title>{`${lo} to ${hi}: ${plural(n, 'row')}${wrong > 0 ? `, ${grouped(wrong)} wrong` : ''}`}</title>
                {bar('right', n)}
                {bar('wrong', wrong)}
              </g>
            );
          })
      }
    </Chart>
  );
}

export function Reliability({ bins }: { bins: readonly Bin[] }): VNode {
  const range = ticks(Math.min(...bins.flatMap(({ lo, actual }) => [lo, actual])), 1, 0.1);
  const [least = 0] = range;
  const most = Math.max(...bins.map(({ n }) => n));
  const x = { title: 'stated probability', ticks: range, format: String };
  return (
    <Chart
      label="Actual accuracy against stated probability"
      x={x}
      y={{ title: 'accuracy', ticks: range, format: wholePercent }}
    >
      {(across, up) => (
        <>
          <line class="guide" x1={across(least)} y1={up(least)} x2={across(1)} y2={up(1)} />
          <Curve
            points={bins.map(({ stated, actual, n }) => ({
              x: across(stated),
              y: up(actual),
              radius: 2.5 + 5.5 * Math.sqrt(n / most),
              title: `Stated ${share(stated)}, right ${share(actual)}: ${plural(n, 'row')}`,
            }))}
          />
        </>
      )}
    </Chart>
  );
}

export function Coverage({ thresholds, cut_off }: Pick<QuestionFigures, 'thresholds' | 'cut_off'>): VNode {
  const kept = thresholds.flatMap(({ threshold, coverage, accuracy, n }, at) =>
    coverage && accuracy !== null && n !== thresholds[at + 1]?.n ? [{ threshold, coverage, accuracy }] : [],
  );
  const lowest = Math.min(0.99, cut_off?.target ?? 1, ...kept.map(({ accuracy }) => accuracy));
  const x = { title: 'rows kept', ticks: ticks(0, 1, 0.1), format: wholePercent };
  const y = {
    title: 'accuracy',
    ticks: ticks(Math.max(0, lowest - (1 - lowest) / 10), 1, 0.001),
    format: wholePercent,
  };
  return (
    <Chart label="Accuracy against the share of rows kept" x={x} y={y}>
      {(across, up) => {
        const points = kept.map(({ threshold, coverage, accuracy }) => ({
          x: across(coverage),
          y: up(accuracy),
          radius: 3,
          title: `Probability at least ${threshold}: keeps ${share(coverage)}, ${share(accuracy)} right`,
          threshold,
        }));
        const named: typeof points = [];
        for (const point of points.filter(({ x }) => x > LEFT + 36)) {
          if (named.every(({ x, y }) => Math.abs(x - point.x) > 38 || Math.abs(y - point.y) > 15)) named.push(point);
        }
        return (
          <>
            {cut_off && (
              <>
                <line class="guide" x1={LEFT} x2={RIGHT} y1={up(cut_off.target)} y2={up(cut_off.target)} />
                <text x={LEFT + 2} y={up(cut_off.target) + 13}>
                  target
                </text>
              </>
            )}
            <Curve points={points} />
            {named.map(({ x, y, threshold }) => (
              <text class="note" x={x - 5} y={y + 14} text-anchor="end">{`≥${threshold}`}</text>
            ))}
          </>
        );
      }}
    </Chart>
  );
}

function Curve({ points }: { points: readonly { x: number; y: number; radius: number; title: string }[] }): VNode {
  return (
    <>
      <polyline class="curve" points={points.map(({ x, y }) => `${x},${y}`).join(' ')} />
      {points.map(({ x, y, radius, title }) => (
        <circle class="dot" cx={x} cy={y} r={radius.toFixed(1)}>
          <title>{title}</title>
        </circle>
      ))}
    </>
  );
}

function Chart(props: {
  label: string;
  x: Axis;
  y: Axis;
  children: (across: Scale, up: Scale) => ComponentChildren;
}): VNode {
  const { label, x, y, children } = props;
  const [across, up] = [scale(x, LEFT, RIGHT), scale(y, BOTTOM, TOP)];
  return (
    <svg class="chart" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={label}>
      {y.ticks.map((tick) => (
        <>
          <line class="grid" x1={LEFT} x2={RIGHT} y1={up(tick)} y2={up(tick)} />
          <text x={LEFT - 7} y={up(tick) + 4} text-anchor="end">
            {y.format(tick)}
          </text>
        </>
      ))}
      {x.ticks.map((tick) => (
        <text x={across(tick)} y={BOTTOM + 17} text-anchor="middle">
          {x.format(tick)}
        </text>
      ))}
      <text x={0} y={11}>
        {y.title}
      </text>
      <text x={(LEFT + RIGHT) / 2} y={HEIGHT - 4} text-anchor="middle">
        {x.title}
      </text>
      {children(across, up)}
    </svg>
  );
}

function scale({ ticks }: Axis, from: number, to: number): Scale {
  const [least, most] = [ticks[0] ?? 0, ticks.at(-1) ?? 1];
  return (value) => Math.round(10 * (from + ((value - least) / (most - least)) * (to - from))) / 10;
}

/** Round numbers that span the range in about five steps. */
function ticks(least: number, most: number, finest: number): number[] {
  const rough = Math.max(finest, denoise((most - least) / 5));
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((multiple) => denoise(multiple * unit) >= rough) ?? 10);
  const [first, last] = [Math.floor(denoise(least / step)), Math.ceil(denoise(most / step))];
  return Array.from({ length: last - first + 1 }, (_, at) => denoise((first + at) * step));
}
