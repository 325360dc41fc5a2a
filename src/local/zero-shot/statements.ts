import type { WireQuestion } from '../../run/model.js';
import { inWords } from '../state-text.js';

export function statementsOf({ type, instructions, options }: WireQuestion): string[] {
  if (type === 'noul') return [plain(instructions)];
  return options.map(
    ({ name, description }) =>
      `This text is ${type === 'score' ? '' : 'about '}${plain(description ?? inWords(name))}.`,
  );
}

function plain(text: string): string {
  return text.replace(/`([^`]+)`/g, (_, name: string) => `the ${inWords(name)}`);
}
