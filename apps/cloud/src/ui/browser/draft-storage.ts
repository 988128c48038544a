/** Where drafts are kept. Each page writes only its own copy of a draft, and after a reload takes over its tab's copies. */
import { closedPages, thisPage, watchPage, whenClosed } from "./open-pages.ts";
import { createStore } from "./store.ts";
import { NO_DRAFT, type StoredDraft, takeReleasedDraft } from "./stored-draft.ts";

const PREFIX = "draft:";
/** Names the tab's latest page in sessionStorage, which a reload keeps and a duplicated tab copies. */
const LATEST_PAGE = "drafting-page";

/** The browser reports another page's writes, and this store reports this page's writes to copies that are not its own. */
const leftChanged = createStore(null);
let hasInherited = false;

/** Whatever is stored under such a key goes at signing out. */
export function draftKey(userId: string, name: string): string {
  return `${PREFIX}${userId}:${name}`;
}

function read(key: string, page: string): StoredDraft {
  return JSON.parse(localStorage.getItem(`${key}@${page}`) ?? "null") ?? NO_DRAFT;
}

function write(key: string, page: string, draft: StoredDraft | null): void {
  if (draft) localStorage.setItem(`${key}@${page}`, JSON.stringify(draft));
  else localStorage.removeItem(`${key}@${page}`);
}

/** The earlier page's copies go only once it is closed, since in a duplicated tab it is the original's, and still at work. */
export function inheritDrafts(): void {
  if (hasInherited) return;
  hasInherited = true;
  const earlier = sessionStorage.getItem(LATEST_PAGE);
  sessionStorage.setItem(LATEST_PAGE, thisPage());
  if (!earlier) return;
  for (const [name, text] of Object.entries<string>(localStorage)) {
    if (!name.endsWith(`@${earlier}`)) continue;
    try {
      localStorage.setItem(name.replace(earlier, thisPage()), text);
    } catch {
      // The storage is full. The form offers the earlier copy, as it does a closed tab's.
      continue;
    }
    void whenClosed(earlier).then(() => {
      if (localStorage.getItem(name) === text) localStorage.removeItem(name);
      leftChanged.set(null);
    });
  }
}

export function readOwnDraft(key: string): StoredDraft {
  inheritDrafts();
  return read(key, thisPage());
}

export function writeOwnDraft(key: string, draft: StoredDraft | null): void {
  inheritDrafts();
  // Going back can bring a page to life again after a later one.
  sessionStorage.setItem(LATEST_PAGE, thisPage());
  write(key, thisPage(), draft);
}

/** Changes a copy that no open page owns. */
export function writeLeftDraft(key: string, page: string, draft: StoredDraft | null): void {
  write(key, page, draft);
  leftChanged.set(null);
}

export type LeftCopy = StoredDraft & { page: string };

/** Tells the listener what closed pages have left of a draft, now and at each change. Returns the way to stop. */
export function watchLeftDrafts(key: string, listener: (left: LeftCopy[]) => void): () => void {
  function tell(): void {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(`${key}@`));
    const pages = names.map((name) => name.slice(key.length + 1));
    pages.forEach(watchPage);
    listener(pages.filter((page) => closedPages.get().includes(page)).map((page) => ({ ...read(key, page), page })));
  }

  const released = takeReleasedDraft(key);
  if (released) write(key, crypto.randomUUID(), released);
  tell();
  const stops = [closedPages.subscribe(tell), leftChanged.subscribe(tell)];
  window.addEventListener("storage", tell);
  return () => {
    for (const stop of stops) stop();
    window.removeEventListener("storage", tell);
  };
}

/** For signing out: the next person at this browser finds nothing. */
export function forgetDrafts(): void {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(PREFIX)) localStorage.removeItem(key);
  }
}
