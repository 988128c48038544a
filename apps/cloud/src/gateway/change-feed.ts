/** Hears the changes that one person may know of in one workspace, once for all of their tabs on this process. */
import { setTimeout as sleep } from "node:timers/promises";
import { type Change, isShown, mayChangeInbox, readChange, type Shown } from "../core/changes.ts";
import type { Context } from "../core/context.ts";
import { type Deadline, getInbox } from "../core/inbox/get-inbox.ts";
import { TOPICS } from "../core/topics.ts";
import { BEAT_MILLISECONDS, type ToBrowser } from "./browser-messages.ts";

/** A page that was rendered before the oldest of these is taken to be stale. */
const CHANGES_KEPT = 500;
/** Another process may have rendered the page, and its clock may be this far ahead. */
const CLOCK_MARGIN_MILLISECONDS = 1000;
/** However busy the workspace is, the Inbox is counted no more often than this. */
const COUNT_PAUSE_MILLISECONDS = 500;

/** Sends a message to one tab. */
type Tab = (message: ToBrowser) => void;

export class ChangeFeed {
  private readonly ctx: Context;
  /** A tab is here once it has said what it shows. */
  private readonly tabs = new Map<Tab, Shown | "everything">();
  private readonly recent: { change: Change; at: number }[] = [];
  /** Every change after this time is in `recent`. */
  private completeSince = Number.POSITIVE_INFINITY;
  private inboxSize: number | undefined;
  private deadlines: Deadline[] = [];
  private timer: NodeJS.Timeout | undefined;
  private isCounting = false;
  private isCountStale = true;
  /** Resolves, with the ways to unsubscribe, once every later change will be heard. */
  readonly subscribed: Promise<(() => void)[]>;
  /** How many sockets use it. */
  sockets = 0;

  constructor(ctx: Context) {
    this.ctx = ctx;
    const topics = [TOPICS.workspace(ctx.workspaceId), TOPICS.account(ctx.actor.userId)];
    this.subscribed = Promise.all(
      topics.map((topic) => ctx.services.bus.subscribe(topic, (payload) => this.hear(readChange(payload)))),
    ).finally(() => {
      this.completeSince = this.now();
    });
  }

  /** The tab is told at once if what it shows has changed since it was rendered. */
  watch(tab: Tab, shown: Shown | "everything", renderedAt: number): void {
    if (!this.tabs.has(tab) && this.inboxSize !== undefined) tab({ type: "inbox", size: this.inboxSize });
    this.tabs.set(tab, shown);
    const since = renderedAt - CLOCK_MARGIN_MILLISECONDS;
    const isMissed = this.recent.some(({ change, at }) => at >= since && this.shows(tab, change));
    if (isMissed || since < this.completeSince) tab({ type: "changed" });
    void this.countIfStale();
  }

  /** Call when the bus may have lost changes. */
  assumeChanged(tab: Tab): void {
    this.completeSince = this.now();
    tab({ type: "changed" });
    this.recount();
  }

  async leave(tab: Tab): Promise<void> {
    this.tabs.delete(tab);
    if (--this.sockets > 0) return;
    clearTimeout(this.timer);
    for (const unsubscribe of await this.subscribed) unsubscribe();
  }

  private now(): number {
    return this.ctx.services.now().getTime();
  }

  private shows(tab: Tab, change: Change): boolean {
    const shown = this.tabs.get(tab) ?? {};
    return shown === "everything" || isShown(change, shown);
  }

  private hear(change: Change): void {
    this.recent.push({ change, at: this.now() });
    const dropped = this.recent.length > CHANGES_KEPT && this.recent.shift();
    if (dropped) this.completeSince = Math.max(this.completeSince, dropped.at);
    for (const tab of this.tabs.keys()) if (this.shows(tab, change)) tab({ type: "changed" });
    if (mayChangeInbox(change)) this.recount();
  }

  private recount(): void {
    this.isCountStale = true;
    void this.countIfStale();
  }

  private async countIfStale(): Promise<void> {
    if (this.isCounting) return;
    this.isCounting = true;
    while (this.isCountStale && this.tabs.size > 0) {
      this.isCountStale = false;
      await this.count().catch((error: unknown) => {
        this.ctx.services.log.debug({ err: error }, "could not count an Inbox");
        this.isCountStale = true;
      });
      await sleep(COUNT_PAUSE_MILLISECONDS, undefined, { ref: false });
    }
    this.isCounting = false;
  }

  private async count(): Promise<void> {
    const { size, deadlines } = await getInbox(this.ctx);
    if (size !== this.inboxSize) for (const tab of this.tabs.keys()) tab({ type: "inbox", size });
    this.inboxSize = size;
    this.passDeadlines(deadlines);
  }

  /** No operation tells of a deadline that passes, so the feed does. */
  private passDeadlines(next?: Deadline[]): void {
    const now = this.now();
    const passed = this.deadlines.filter(({ at }) => at <= now);
    this.deadlines = next ?? this.deadlines.filter(({ at }) => at > now);
    clearTimeout(this.timer);
    const [first] = this.deadlines;
    if (first && this.sockets > 0)
      this.timer = setTimeout(() => this.passDeadlines(), Math.min(first.at - now, BEAT_MILLISECONDS));
    for (const { change } of passed) this.hear(change);
  }
}

/** The feeds of one process, by person and workspace. */
export type ChangeFeeds = Map<string, ChangeFeed>;

/** The caller has checked that the person is a member. The tab leaves the feed when `closed` resolves. */
export async function joinFeed(
  feeds: ChangeFeeds,
  ctx: Context,
  tab: Tab,
  closed: Promise<unknown>,
): Promise<ChangeFeed> {
  const key = `${ctx.actor.userId} ${ctx.workspaceId}`;
  const feed = feeds.get(key) ?? new ChangeFeed(ctx);
  feeds.set(key, feed);
  feed.sockets += 1;
  void closed.then(() => {
    if (feed.sockets === 1) feeds.delete(key);
    return feed.leave(tab);
  });
  await feed.subscribed;
  return feed;
}
