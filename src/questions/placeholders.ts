const PLACEHOLDER = /\{\{\s*([^{}\s][^{}]*?)\s*\}\}/g;

/** The field names in a text's `{{ placeholders }}`. */
export function placeholdersIn(text: string | null | undefined): string[] {
  return [...(text ?? '').matchAll(PLACEHOLDER)].map(([, name]) => name as string);
}

/** Writes each placeholder as its field's name in backticks, which points the model at that part of the state. */
export function pointAtFields(text: string, rename: (name: string) => string = (name) => name): string {
  return text.replace(PLACEHOLDER, (_, name: string) => `\`${rename(name)}\``);
}
