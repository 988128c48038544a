/** Puts each item after those that it waits for, and otherwise keeps the order. Keys that name no item are passed over. */
export function inDependencyOrder<Item extends { key: string }>(
  items: readonly Item[],
  waitsFor: (item: Item) => readonly string[],
): Item[] {
  const unplaced = new Map(items.map((item) => [item.key, item]));
  const ordered: Item[] = [];
  function place(key: string): void {
    const item = unplaced.get(key);
    if (!item) return;
    unplaced.delete(key);
    for (const prerequisite of waitsFor(item)) place(prerequisite);
    ordered.push(item);
  }
  for (const { key } of items) place(key);
  return ordered;
}
