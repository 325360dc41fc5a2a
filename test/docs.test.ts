import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { parseQuestions } from '../src/index.js';
import { BIN, ROOT, type Workdir } from './helpers/cli.js';
import { setUp } from './helpers/setup.js';

const run = promisify(execFile);
const pages = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];
const read = (page: string): string => readFileSync(join(ROOT, page), 'utf8');
const blocks = (page: string, language: string): string[] =>
  [...read(page).matchAll(new RegExp(`^\`\`\`(?:${language})\n([^]*?)^\`\`\``, 'gm'))].map(
    ([, code]) => code as string,
  );
const commandsIn = (text: string): string[] => text.replaceAll('\\\n', '').match(/\bclassifyq [a-z].*/g) ?? [];

const helpOf = async (command: string): Promise<string> =>
  (await run(process.execPath, [BIN, ...command.split(' '), '--help'].filter(Boolean))).stdout;
const subcommandsIn = (help: string): string[] =>
  [...(help.split('Commands:')[1] ?? '').matchAll(/^ {2}(?!help|classifyq)(\w+)/gm)].map(([, name]) => name as string);
const helps = new Map<string, string>();
for (const command of subcommandsIn(await helpOf(''))) {
  helps.set(command, await helpOf(command));
  for (const inner of subcommandsIn(helps.get(command) as string))
    helps.set(`${command} ${inner}`, await helpOf(`${command} ${inner}`));
}

/** A folder like a user's project, with classifyq installed and a service behind the keys. */
async function project(): Promise<Workdir> {
  const { service, work } = await setUp();
  const form = { first_question: { name: 'polite', kind: 'noul', instructions: 'Is {{ actual_output }} polite?' } };
  service.reply = ({ text }) =>
    text.includes('first_question')
      ? { status: 200, body: { choices: [{ message: { content: JSON.stringify(form) } }] } }
      : undefined;
  for (const folder of ['questions', 'fixtures']) cpSync(join(ROOT, folder), work.path(folder), { recursive: true });
  mkdirSync(work.path('node_modules'));
  symlinkSync(ROOT, work.path('node_modules/classifyq'));
  return work;
}

test('the command reference is what --help prints', async () => {
  const sections = [...helps].map(([command, help]) => `## ${command}\n\n\`\`\`text\n${help}\`\`\`\n`);
  const page = [
    '# Commands\n\nThis is what `--help` prints. The exit codes are in [Long runs](running.md).\n',
    ...sections,
  ].join('\n');
  await expect(page).toMatchFileSnapshot(join(ROOT, 'docs/cli.md'));
});

describe.each(pages)('%s', (page) => {
  test('links only to files and headings that exist', () => {
    const broken = [...read(page).matchAll(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      const anchorOf = (heading: string): string =>
        heading
          .toLowerCase()
          .replace(/^#+ |[^\w -]/g, '')
          .replaceAll(' ', '-');
      return (
        !existsSync(join(ROOT, target)) ||
        (anchor &&
          !read(target)
            .match(/^#+ .*/gm)
            ?.map(anchorOf)
            .includes(anchor))
      );
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });

  const commands = blocks(page, 'sh|console|text').flatMap(commandsIn);
  if (commands.length > 0) {
    test('uses only commands and flags that exist', () => {
      for (const command of commands) {
        const [, first, second] = command.split(' ');
        const help = helps.get(`${first} ${second}`) ?? helps.get(first as string);
        const flags = command.replace(/'.*?'|".*?"|[|#].*/g, '').match(/(?<= )--?[a-z][a-z-]*/g) ?? [];
        expect([command, help && flags.filter((flag) => !new RegExp(` ${flag}[ ,\n]`).test(help))]).toEqual([
          command,
          [],
        ]);
      }
    });
  }

  const questionFiles = blocks(page, 'yaml').filter((code) => /^questions:/m.test(code));
  test.each(questionFiles)('has a valid question file (%#)', (code) => {
    expect(parseQuestions(code).questions).not.toEqual([]);
  });

  // Examples about a reader's own files, or that need the model hub or Redis, cannot run here.
  const scripts = blocks(page, 'sh').filter(
    (code) => /^classifyq [^]*\bquestions\/|^classifyq (?:cache|draft|models)/.test(code) && !/local|redis/.test(code),
  );
  test.each(scripts)('has commands that succeed (%#)', async (code) => {
    const { dir, env } = await project();
    const script = `classifyq() { "${process.execPath}" "${BIN}" "$@" </dev/null; }\n${code}`;
    await expect(run('sh', ['-ec', script], { cwd: dir, env })).resolves.toBeDefined();
  });

  test.each(blocks(page, 'js').filter((code) => code.includes("'questions/")))(
    'has a program that runs (%#)',
    async (code) => {
      const work = await project();
      const { stdout } = await run(process.execPath, [work.write('example.mjs', code)], {
        cwd: work.dir,
        env: work.env,
      });
      expect(stdout).not.toMatch(/undefined|^$/);
    },
  );
});
