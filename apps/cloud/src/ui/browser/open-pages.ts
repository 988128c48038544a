/** Tells this load of a page from the browser's others. Each holds a lock in its own name, which ends when the page does. */
import { createStore } from "./store.ts";

let ownId: string | undefined;
const watched = new Set<string>();

/** Those of the watched pages that are known to be closed. */
export const closedPages = createStore<readonly string[]>([]);

/** New after a reload, and in a duplicated tab. */
export function thisPage(): string {
  if (ownId) return ownId;
  ownId = crypto.randomUUID();
  void navigator.locks.request(`page:${ownId}`, () => new Promise(() => {}));
  return ownId;
}

export function whenClosed(page: string): Promise<unknown> {
  return navigator.locks.request(`page:${page}`, { mode: "shared" }, () => {});
}

/** Adds the page to `closedPages` once it is closed, which it may be already. */
export function watchPage(page: string): void {
  if (page === thisPage() || watched.has(page)) return;
  watched.add(page);
  void whenClosed(page).then(() => closedPages.set([...closedPages.get(), page]));
}
