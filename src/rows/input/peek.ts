export interface Peeked<Item> {
  readonly head: Item[];
  /** Every item, the head included. */
  readonly all: AsyncIterable<Item>;
}

/** Reads from the start of a stream until `isEnough` or its end, without using those items up. */
export async function peek<Item>(
  items: AsyncIterable<Item>,
  isEnough: (head: readonly Item[]) => boolean,
): Promise<Peeked<Item>> {
  const iterator = items[Symbol.asyncIterator]();
  const head: Item[] = [];
  while (!isEnough(head)) {
    const next = await iterator.next();
    if (next.done) break;
    head.push(next.value);
  }
  async function* all(): AsyncGenerator<Item> {
    yield* head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { head, all: all() };
}
