import { Parser } from 'saxen';

export type Attributes = Record<string, string | undefined>;

/** Elements are named without their namespace prefix. */
export interface XmlHandler {
  open(name: string, attributes: () => Attributes): void;
  close?(name: string): void;
  text?(text: string): void;
}

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** Parses XML as it arrives, and pauses after each chunk. */
export async function* parseXml(chunks: AsyncIterable<string>, handler: XmlHandler): AsyncGenerator<void> {
  const parser = new Parser()
    .on('openTag', (name, attributes) => handler.open(localName(name), attributes))
    .on('closeTag', (name) => handler.close?.(localName(name)))
    .on('text', (text) => handler.text?.(decodeXml(text)))
    .on('cdata', (text) => handler.text?.(text));
  for await (const chunk of chunks) {
    parser.write(chunk);
    yield;
  }
  parser.end();
}

/** saxen's own decoder cuts code points to 16 bits, which ruins emoji. */
export function decodeXml(text: string): string {
  if (!/[&\r]/.test(text)) return text;
  return text.replace(/\r\n?|&(?:#(x?[\da-fA-F]+)|(amp|lt|gt|quot|apos));/g, (_, code?: string, name?: string) =>
    code ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[name ?? ''] ?? '\n'),
  );
}

/** A workbook spells the characters that XML cannot hold as `_x0007_`. */
export function unescapeCell(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([\da-fA-F]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}

export function escapeCell(text: string): string {
  return text.replace(/[&<>\r]|[^\t\n -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]|_(?=x[\da-fA-F]{4})/gu, (character) => {
    const code = character.charCodeAt(0);
    return '&<>\r'.includes(character) ? `&#${code};` : `_x${code.toString(16).toUpperCase().padStart(4, '0')}_`;
  });
}

function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}
