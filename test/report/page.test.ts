import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Workdir } from '../helpers/cli.js';
import { type Case, choice, choiceFile, recordsOf } from './records.js';

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['google-chrome', 'chromium', 'chromium-browser'].map((name) => join(folder, name)))
  .find(existsSync);
if (!executablePath) console.warn('Skipping the browser tests: no chromium is on the PATH.');

const MARKUP = '</script><img src=x onerror="document.title=1"> &amp; "quoted"';
const LABELS = [MARKUP, ...Array.from({ length: 76 }, (_, at) => `a_rather_long_name_for_intent_${at}`)];
const CASES = LABELS.flatMap((label, at): Case[] => [
  [label, choice(label, 0.9)],
  [label, choice(LABELS[(at + 1) % 77]!, 0.99 - at / 100), at === 0 ? MARKUP : `message ${at}. ${'x'.repeat(300)}`],
]);

describe.skipIf(!executablePath)('the page', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
  }, 60_000);
  afterAll(() => browser.close());

  async function open(options: Parameters<Browser['newPage']>[0] = {}, cases = CASES) {
    const work = new Workdir();
    work.write('q.yaml', choiceFile(LABELS));
    work.writeRows('a.jsonl', recordsOf('topic', cases));
    await work.run('report a.jsonl -q q.yaml --html r.html --gate topic.accuracy>=0.9');
    const page = await browser.newPage({ offline: true, ...options });
    onTestFinished(() => page.close());
    const events: string[] = [];
    page.on('request', (request) => events.push(request.resourceType()));
    page.on('console', (message) => events.push(message.text()));
    page.on('pageerror', ({ message }) => events.push(message));
    await page.goto(pathToFileURL(work.path('r.html')).href);
    return { page, events };
  }

  test('loads nothing, draws its charts, and shows text as text', async () => {
    const { page, events } = await open();
    expect(events).toEqual(['document']);
    expect(await page.locator('svg.chart').count()).toBe(3);
    expect(await page.locator('img').count()).toBe(0);
    expect(await page.locator('.mistakes p').first().textContent()).toBe(MARKUP);
    expect(await page.locator('.notice').textContent()).toBe('Gate failed topic.accuracy>=0.9: it is 0.5');
    expect(await page.content()).not.toContain('NaN');
  });

  test('filters mistakes by text, by label and by a click in the matrix', async () => {
    const { page } = await open();
    const shown = () => page.locator('.mistakes li:visible p:first-child').allTextContents();
    await page.getByLabel('Filter by text').fill('MESSAGE 12.');
    expect(await shown()).toEqual([expect.stringContaining('message 12.')]);
    await page.locator('td.wrong').first().click();
    expect(await shown()).toEqual([MARKUP]);
    await page.getByLabel('answer', { exact: true }).selectOption('');
    await page.getByLabel('gold', { exact: true }).selectOption(LABELS[5]!);
    expect(await shown()).toEqual([expect.stringContaining('message 5.')]);
    expect(await page.locator('output').textContent()).toBe('1 of 77');
  });

  test.each([
    ['light', 1400, 'rgb(245, 246, 248)'],
    ['dark', 360, 'rgb(15, 18, 24)'],
  ] as const)('in %s fits %i pixels, and the 77 labels do not overlap', async (colorScheme, width, background) => {
    const { page } = await open({ colorScheme, viewport: { width, height: 800 } });
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
    expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe(background);
    const boxes = await page.evaluate<{ top: number; bottom: number }[]>(
      "[...document.querySelectorAll('.matrix tbody span')].map((span) => span.getBoundingClientRect().toJSON())",
    );
    expect(boxes).toHaveLength(77);
    expect(boxes.filter(({ top, bottom }, at) => bottom - top < 12 || top < (boxes[at - 1]?.bottom ?? 0))).toEqual([]);
  });

  test.each<[string, Case[]]>([
    ['no rows', []],
    ['one right answer', [[MARKUP, choice(MARKUP, 1)]]],
    ['no gold', [['', choice(MARKUP, 0.5)]]],
  ])('opens without a fault for %s', async (_, cases) => {
    const { page, events } = await open({}, cases);
    expect(events).toEqual(['document']);
    expect(await page.content()).not.toMatch(/NaN|Infinity|undefined/);
  });
});
