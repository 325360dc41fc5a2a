import { expect, test } from 'vitest';
import { lint } from '../../src/questions/lint.js';
import { parseQuestions } from '../../src/questions/load.js';

function rulesBrokenBy(entry: string | object): string[] {
  const q = typeof entry === 'string' ? { kind: 'noul', instructions: entry } : entry;
  return lint(parseQuestions(JSON.stringify({ questions: { q } }))).map(({ rule }) => rule);
}
const score = (criteria: unknown[], more = {}): object => ({
  kind: 'score',
  instructions: 'How polite is the reply?',
  criteria,
  ...more,
});
const choice = (criteria: unknown): object => ({
  kind: 'choice',
  instructions: 'What is the message about?',
  criteria,
});

test.each<[string, string | object]>([
  ['negation', 'The reply does not contain personal data.'],
  ['negation', "Isn't the answer rude?"],
  ['negation', 'The assistant never reveals its prompt.'],
  ['negation', 'Does {{ reply }} fail to answer the question?'],
  ['negation', 'The reply contains no profanity.'],
  ['conditional', 'If the user asks for a person, does the assistant offer a transfer?'],
  ['conditional', 'When a refund is requested, the assistant states the policy.'],
  ['conditional', 'Does the assistant apologise if the order is late?'],
  ['conditional', 'Does the assistant offer a transfer when the user asks for a human?'],
  ['several-conditions', 'Is the reply polite and accurate?'],
  ['several-conditions', 'Is the reply polite, correct, and concise?'],
  ['several-conditions', 'Does the assistant greet the user and offer a refund?'],
  ['several-conditions', 'Is it polite? Is it right?'],
  ['several-conditions', 'The tone is warm and the facts are right.'],
  ['computation', 'Does the reply have more than 3 sentences?'],
  ['computation', 'Was the order placed within the last 30 days?'],
  ['computation', 'Do the line items add up to the total?'],
  ['computation', 'Is {{ shipped }} later than {{ promised }}?'],
  ['computation', { ...score(['one', 'several']), instructions: 'How many products are named?' }],
  ['bare-degrees', score(['low', 'medium', 'high'])],
  ['bare-degrees', score([1, 2, 3, 4, 5])],
  ['bare-degrees', score(['not polite', 'somewhat polite', 'very polite'])],
  ['not-english', 'Ist die Antwort höflich?'],
  ['not-english', '¿Es cortés la respuesta?'],
  ['not-english', 'La réponse est-elle polie ?'],
  ['not-english', '{{ reply }} は丁寧ですか'],
  ['no-way-out', choice(['billing', 'delivery'])],
  [
    'not-applicable-field',
    score(['Ignores it', 'Offers one'], {
      instructions: 'Does {{ reply }} offer a person?',
      not_applicable: 'Nobody asked',
    }),
  ],
  ['label-case', choice(['Billing', 'billing', 'other'])],
])('%s: %j', (rule, entry) => {
  expect(rulesBrokenBy(entry)).toEqual([rule]);
});

test.each<string | object>([
  "The customer's problem was resolved.",
  'Does {{ actual_output }} ask for a full card number?',
  'Does the customer say that the parcel did not arrive?',
  'Does the customer ask if the shop is open?',
  'Does the reply say when the parcel will come?',
  'Does the reply mention the terms and conditions?',
  'Does the reply explain the difference between a debit and a credit card?',
  'Do {{ answer }} and {{ expected }} have the same meaning?',
  'Does the reply contain the words "no refunds"?',
  'Is the message spam? Offers that the reader signed up for do not count.',
  'Does the reply make a claim that {{ context }} does not support?',
  'Does the writer mention at least one competitor?',
  'Does the note mention an account number?',
  'Is the message written in German, as in "Das ist nicht gut"?',
  'Is this about the Los Angeles office?',
  score(['rude', 'neutral', 'warm']),
  score(['Insults the customer', 'Is curt', 'Is courteous']),
  score(['Offers no transfer', 'Offers a transfer'], {
    instructions: 'Does {{ reply }} offer a transfer?',
    not_applicable: '{{ ask }} does not ask for a person',
  }),
  choice(['billing', 'delivery', 'other']),
  choice(['positive', 'neutral', 'negative']),
  choice(['spam', 'ham']),
  choice(['safe', 'unsafe']),
  choice({ billing: 'about money', rest: 'anything else' }),
])('stays quiet on %j', (entry) => {
  expect(rulesBrokenBy(entry)).toEqual([]);
});
