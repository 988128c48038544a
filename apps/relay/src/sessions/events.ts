/** Passes each session's events to subscribers, which know nothing of each other. */
import { messageOf } from "../printable.ts";
import type { Log } from "../store/log.ts";
import type { FollowUp, SessionEvent, SessionRecord, SessionRecords } from "./records.ts";

type Handler<Event> = (record: SessionRecord, event: Event) => void | Promise<void>;
type Handlers = { [Event in SessionEvent as Event["type"]]?: Handler<Event> };

/** Handlers start as soon as their event is stored, and none waits for another. One that fails is logged, and not retried. */
export interface Subscriber {
  /** Unfinished follow-ups are stored under this name, so it is unique and stays the same in later releases. */
  name: string;
  /** For what may be lost with the relay's process. */
  on?: Handlers;
  /** For work that must survive a restart. The next relay starts an unfinished one again, so it must be safe to repeat. */
  followUp?: Handlers;
}

export class SessionEvents {
  private readonly subscribers: Subscriber[] = [];

  constructor(private readonly parts: { records: Pick<SessionRecords, "list" | "change">; log: Log }) {}

  subscribe(subscriber: Subscriber): void {
    this.subscribers.push(subscriber);
  }

  /** One write stores the changes and the follow-ups. Subscribers are called even if that write throws. */
  publish(record: SessionRecord, changes: Partial<SessionRecord>, ...events: SessionEvent[]): void {
    const added = events.flatMap((event) =>
      this.subscribers.filter(({ followUp }) => followUp?.[event.type]).map(({ name }) => ({ name, event })),
    );
    try {
      this.parts.records.change(record, { ...changes, followUps: [...(record.followUps ?? []), ...added] });
    } finally {
      for (const event of events) for (const { name, on } of this.subscribers) void this.call(name, on, record, event);
      for (const followUp of added) this.start(record, followUp);
    }
  }

  /** Starts the follow-ups that an earlier relay left. Those of a run that was replaced or deleted went with its record. */
  resume(): void {
    for (const record of this.parts.records.list()) for (const left of record.followUps ?? []) this.start(record, left);
  }

  private start(record: SessionRecord, followUp: FollowUp): void {
    const { records, log } = this.parts;
    const { name, event } = followUp;
    this.call(name, this.subscribers.find((subscriber) => subscriber.name === name)?.followUp, record, event)
      .then(() => records.change(record, { followUps: record.followUps?.filter((other) => other !== followUp) }))
      .catch((error: unknown) => log(messageOf(error)));
  }

  private async call(name: string, handlers: Handlers = {}, record: SessionRecord, event: SessionEvent): Promise<void> {
    try {
      await (handlers[event.type] as Handler<SessionEvent> | undefined)?.(record, event);
    } catch (error) {
      this.parts.log(`The subscriber ${name} failed on ${event.type}: ${messageOf(error)}`);
    }
  }
}
