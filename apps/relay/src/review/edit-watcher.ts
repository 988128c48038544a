/** Notices edits in the folders of the sessions that its owner chooses. They touch none of git's files, so nothing else would. */
import { type FSWatcher, watch } from "node:fs";
import { join } from "node:path";
import type { Environments } from "../programs/environment.ts";
import type { SessionRecord, SessionRecords } from "../sessions/records.ts";
import { findRepository } from "../worktrees/repository.ts";

/** An editor's save, or a build, writes several files. */
const SETTLE_MILLISECONDS = 1000;
/** Linux shares a limited number of watches among all of a user's programs. */
const MOST_WATCHES = 2000;
/** For a worktree that could not be watched whole. */
const LOOK_MILLISECONDS = 60_000;

type Parts = { records: Pick<SessionRecords, "get">; environments: Pick<Environments, "general"> };
type Watched = { watchers: FSWatcher[]; soon?: NodeJS.Timeout; later?: NodeJS.Timeout };

export class EditWatcher {
  private readonly watched = new Map<string, Watched>();

  constructor(
    private readonly parts: Parts,
    private readonly isWanted: (record: SessionRecord) => boolean,
    private readonly check: (record: SessionRecord) => void,
  ) {}

  /** Starts or stops watching, as `isWanted` says. It checks once at the start, for edits before that. */
  follow(sessionId: string): void {
    const record = this.parts.records.get(sessionId);
    if (!record || !this.isWanted(record)) this.stop(sessionId);
    else if (!this.watched.has(sessionId)) {
      const watched = { watchers: [] };
      this.watched.set(sessionId, watched);
      this.lookSoon(sessionId, watched);
    }
  }

  private stop(sessionId: string): void {
    const { watchers = [], soon, later } = this.watched.get(sessionId) ?? {};
    for (const watcher of watchers) watcher.close();
    for (const timer of [soon, later]) clearTimeout(timer);
    this.watched.delete(sessionId);
  }

  private lookSoon(sessionId: string, watched: Watched): void {
    watched.soon ??= setTimeout(() => void this.look(sessionId, watched), SETTLE_MILLISECONDS).unref();
  }

  /** An edit may have made a folder, so the folders are listed again each time. */
  private async look(sessionId: string, watched: Watched): Promise<void> {
    const record = this.parts.records.get(sessionId);
    if (!record || !this.isWanted(record)) return this.stop(sessionId);
    const folders = await this.listFolders(record).catch(() => []);
    if (this.watched.get(sessionId) !== watched) return;
    for (const watcher of watched.watchers.splice(0)) watcher.close();
    clearTimeout(watched.later);
    watched.soon = undefined;
    const changed = (): void => this.lookSoon(sessionId, watched);
    const used = [...this.watched.values()].reduce((total, { watchers }) => total + watchers.length, 0);
    for (const folder of folders.slice(0, MOST_WATCHES - used)) {
      try {
        watched.watchers.push(watch(folder, { persistent: false }, changed).on("error", changed));
      } catch {
        // The folder has gone, or the system has no watch left. The timer below covers both.
      }
    }
    const isWhole = folders.length > 0 && watched.watchers.length === folders.length;
    if (!isWhole) watched.later = setTimeout(changed, LOOK_MILLISECONDS).unref();
    this.check(record);
  }

  /** Those that git does not ignore, nearest the top first. */
  private async listFolders({ folder }: SessionRecord): Promise<string[]> {
    const repository = await findRepository(folder, await this.parts.environments.general());
    if (!repository) return [];
    const list = (...options: string[]): Promise<string[]> =>
      repository.git.fields("ls-files", "-z", "--others", "--exclude-standard", ...options);
    const folders = new Set([""]);
    for (const path of [...(await list("--cached")), ...(await list("--directory"))]) {
      for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) folders.add(path.slice(0, end));
    }
    const depth = (path: string): number => path.split("/").length;
    return [...folders].sort((one, other) => depth(one) - depth(other)).map((path) => join(repository.top, path));
  }
}
