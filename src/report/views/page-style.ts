// Blue for right and orange for wrong, which people with any common colour blindness can tell apart.
export const STYLE = `
:root {
  color-scheme: light; --page: #f5f6f8; --card: #fff; --ink: #1a1f29; --quiet: #5f6877; --line: #e2e5eb;
  --right: #2f6bd8; --wrong: #c9530c; --passed: #17803d; --failed: #c62a2a; --warning: #976200;
}
@media (prefers-color-scheme: dark) {
  :root {
    color-scheme: dark; --page: #0f1218; --card: #181c25; --ink: #e7eaf0; --quiet: #98a1b2; --line: #2a303c;
    --right: #6ea3ff; --wrong: #ff9a57; --passed: #55cf83; --failed: #ff8080; --warning: #e8b84a;
  }
}
* { box-sizing: border-box; margin: 0; }
body {
  max-width: 1360px; margin: auto; padding: 28px clamp(12px, 3vw, 28px) 64px; background: var(--page); color: var(--ink);
  font: 14px/1.45 system-ui, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif; font-variant-numeric: tabular-nums;
}
h1, h2, p, a { overflow-wrap: anywhere; }
h1 { font-size: 26px; line-height: 1.3; }
h2 { font-size: 21px; }
h3 { font-size: 14px; margin-bottom: 10px; }
h2 span, h3 span { display: inline-block; }
article:has(.chart) h3 span { display: block; }
.brand { color: var(--right); font-weight: 600; font-size: 13px; }
.quiet { color: var(--quiet); font-size: 13px; font-weight: 400; }
.notice, .advice { margin-top: 8px; padding: 8px 12px; border-radius: 8px; background: color-mix(in srgb, var(--tone) 10%, var(--card)); }
.advice p + p { margin-top: 4px; }
.notice b { color: var(--tone); margin-right: 6px; }
.advice { --tone: var(--right); } .passed { --tone: var(--passed); } .failed { --tone: var(--failed); } .warning { --tone: var(--warning); }
nav { position: sticky; top: 0; z-index: 5; display: flex; gap: 6px; margin-top: 12px; padding: 8px 0; overflow-x: auto; background: var(--page); }
nav a { padding: 4px 12px; border: 1px solid var(--line); border-radius: 99px; background: var(--card); color: inherit; text-decoration: none; white-space: nowrap; }
nav a:hover { border-color: var(--right); }
section { margin-top: 28px; scroll-margin-top: 56px; }
section + section { margin-top: 48px; }
.asked { max-width: 90ch; margin: 2px 0 12px; white-space: pre-line; }
.facts { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
.facts:empty { display: none; }
.facts div { padding: 12px 16px; }
.facts dt::first-letter { text-transform: uppercase; }
.facts .value { font-size: 26px; font-weight: 650; line-height: 1.25; }
.facts .quiet { font-size: 12px; }
.cards { display: flex; flex-wrap: wrap; gap: 12px; margin-top: 12px; }
article { min-width: 0; padding: 14px 16px; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
.third { flex: 1 1 max(330px, calc((100% - 25px) / 3)); }
.wide { flex: 2 1 max(560px, calc((200% - 14px) / 3)); }
.half { flex: 1 1 max(560px, calc((100% - 13px) / 2)); }
.full { flex: 1 1 100%; }
.chart { display: block; width: 100%; max-height: 290px; overflow: visible; }
.chart text { fill: var(--quiet); font-size: 11px; }
.chart .note { fill: var(--ink); font-size: 10px; stroke: var(--card); stroke-width: 3; paint-order: stroke; }
.grid { stroke: var(--line); }
.guide { stroke: var(--quiet); stroke-dasharray: 4 4; }
.curve { fill: none; stroke: var(--right); stroke-width: 2; stroke-linejoin: round; }
.dot { fill: var(--right); stroke: var(--card); }
.right { --tone: var(--right); } .wrong { --tone: var(--wrong); }
rect { fill: var(--tone); }
.half .scroll:not(.mistakes) { max-height: 558px; }
.scroll { max-height: 378px; overflow: auto; scrollbar-width: thin; }
/* Where the matrix must scroll across, it scrolls down too, so that both sets of headings stay in view. */
.tall { max-height: 85vh; }
@media (min-width: 1240px) { .tall { max-height: 1250px; } }
table { border-spacing: 0; }
th { background: var(--card); color: var(--quiet); font-size: 12px; font-weight: 500; }
thead th { position: sticky; top: 0; z-index: 1; }
.list { width: 100%; }
.list :is(th, td) { padding: 4px 0 4px 14px; border-bottom: 1px solid var(--line); text-align: right; vertical-align: top; white-space: nowrap; }
.list tr > :first-child { padding-left: 0; }
.list tbody tr:last-child td { border: 0; }
.list .words { text-align: left; }
.list td.words:last-child { min-width: 220px; width: 55%; white-space: pre-line; overflow-wrap: anywhere; }
.list td.words:not(:last-child) { min-width: min(11em, 30vw); white-space: normal; overflow-wrap: anywhere; }
.list .bar { width: 26%; vertical-align: middle; }
.bar svg { display: block; width: 100%; min-width: 40px; height: 10px; }
.matrix td { border: 1px solid var(--card); background: color-mix(in srgb, var(--tone, var(--quiet)) var(--fill, 7%), var(--card)); text-align: center; }
.matrix td:not([class]) { color: var(--quiet); }
.matrix .strong { color: var(--card); }
.matrix td.wrong { cursor: pointer; }
.matrix td[class]:hover { outline: 2px solid var(--ink); }
.matrix tr > :first-child { position: sticky; left: 0; padding-right: 8px; text-align: right; white-space: nowrap; }
.matrix thead tr > :first-child { z-index: 2; vertical-align: bottom; }
.matrix span { display: block; overflow: hidden; color: var(--ink); text-overflow: ellipsis; white-space: nowrap; }
.matrix tbody span { max-width: min(230px, 34vw); margin-left: auto; }
.turned tbody tr:hover :is(th, td:not([class])) { background: var(--line); }
.roomy { width: 100%; table-layout: fixed; }
.roomy td { height: 52px; border-width: 2px; border-radius: 7px; }
.roomy thead tr > :first-child { width: 7.5em; white-space: normal; }
.third .turned { width: 100%; }
.third .turned tbody span { max-width: 110px; }
.third .turned thead span { max-height: 90px; }
.turned { margin: auto; }
.turned td { min-width: 36px; height: 28px; padding: 0 3px; font-size: 12px; }
.turned thead th { vertical-align: bottom; }
.turned thead span { max-height: 170px; margin: 6px auto; rotate: 180deg; writing-mode: vertical-rl; }
.dense :is(td, th) { min-width: 13px; height: 13px; padding: 0; font-size: 10px; line-height: 12px; }
.dense td { border-width: 0 1px 1px 0; font-size: 9px; }
search { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; margin-bottom: 6px; }
input, select { flex: 1 1 120px; min-width: 0; height: 32px; padding: 0 8px; border: 1px solid var(--line); border-radius: 6px; background: var(--page); color: inherit; font: inherit; }
input { flex: 2 1 220px; }
.mistakes { max-height: 520px; padding: 0; list-style: none; }
.mistakes li { padding: 8px 0; border-bottom: 1px solid var(--line); }
.mistakes li:last-child { border: 0; }
.mistakes p:first-child { white-space: pre-line; }
.mistakes b { color: var(--tone); font-weight: 600; }
@media print { .scroll { max-height: none; } nav, search { display: none; } * { print-color-adjust: exact; } }
`;
