import { membersOf, objectJson } from '../rows/exact-json.js';

const MEDIA_TYPE = /^"(?:(?:input_|output_)?(?:image|audio|video|file)(?:_url|_file)?|document)"$/;
const PAYLOAD = /^(?:(?:input_)?(?:image|audio|video|file)(?:_url|_file|_id|_data)?|source|data|url)$/;
const GEMINI_PART = /^(?:inline|file)(?:_data|Data)$/;
// Where it is not in base64, such a URL ends only with its string.
const DATA_URL =
  /\bdata:(?:[\w.+-]+\/[\w.+-]+)?(?:;[\w.+-]+=[\w.+-]+)*;base64,[\w+/=%-]*|(?<=^")data:(?:image|audio|video)\/[^,]*,.*(?="$)/gi;
const MAY_HAVE_MEDIA =
  /data:[\w.+/;=-]{6,100},|"type":"(?:input_|output_)?(?:image|audio|video|file|document)|"(?:inline|file)(?:_data|Data)":/i;

/** A state's JSON text without the images, audio and files of a transcript: content parts, and `data:` URLs. */
export function textOnly(json: string): string {
  if (!MAY_HAVE_MEDIA.test(json)) return json;
  if (json[0] === '"') return json.replace(DATA_URL, '');
  const members = membersOf(json);
  if (json[0] === '{') return objectJson(members.map(([name, value]) => [name, textOnly(value)]));
  return `[${members.flatMap(([, item]) => (isMediaPart(item) ? [] : textOnly(item))).join(',')}]`;
}

// A row's own `{"type": "file", "name": …}` has no payload, and a document given as text is text.
function isMediaPart(json: string): boolean {
  if (json[0] !== '{' || !MAY_HAVE_MEDIA.test(json)) return false;
  const members = new Map(membersOf(json));
  const names = [...members.keys()];
  if (names.some((name) => GEMINI_PART.test(name) && members.get(name)?.includes('"mime'))) return true;
  const isText =
    members.has('text') || members.has('content') || /"type":"(?:text|content)"/.test(members.get('source') ?? '');
  return MEDIA_TYPE.test(members.get('type') ?? '') && !isText && names.some((name) => PAYLOAD.test(name));
}
