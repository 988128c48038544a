import { get, update } from "idb-keyval";

/** What IndexedDB holds under the name, which is what `make` gives only if it held nothing. */
export async function keepFirst<Value>(name: string, make: () => Value | Promise<Value>): Promise<Value> {
  const found = await get<Value>(name);
  if (found) return found;
  let kept: Value = await make();
  // Another tab may have stored one meanwhile.
  await update<Value>(name, (existing) => {
    kept = existing ?? kept;
    return kept;
  });
  return kept;
}
