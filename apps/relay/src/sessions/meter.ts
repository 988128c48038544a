/** Tells the server what each session runs with and has used. */
import { isDeepStrictEqual } from "node:util";
import pLimit, { type LimitFunction } from "p-limit";
import type { Reading, Tokens, Transcript } from "../agents/adapter.ts";
import { ADAPTERS } from "../agents/adapters.ts";
import type { CloudLink } from "../link/cloud-link.ts";
import type { Reporter } from "../link/outbox-sender.ts";
import { messageOf } from "../printable.ts";
import type { Log } from "../store/log.ts";
import { isSameConversation } from "./conversation-list.ts";
import type { Subscriber } from "./events.ts";
import type { Processes } from "./processes.ts";
import { runOf, type SessionRecord, type SessionRecords } from "./records.ts";

/** How far usage lags in a long turn. A reading takes only the lines that the transcript has gained. */
const IN_TURN_MILLISECONDS = 20_000;

interface Parts {
  records: Pick<SessionRecords, "change" | "withProcess">;
  link: Pick<CloudLink, "connection">;
  processes: Pick<Processes, "workingTime">;
  outboxSender: Reporter;
  log: Log;
}

interface Reader {
  /** By id. A process has several if the user begins a new conversation in it. */
  transcripts: Map<string, Transcript>;
  toldEnvironment?: unknown;
  fault?: Reading["fault"];
  faultText?: Reading["faultText"];
  inTurn: LimitFunction;
}

export class Meter implements Subscriber {
  readonly name = "usage";
  readonly on: Subscriber["on"] = {
    activity_changed: (record, { activity }) =>
      activity === "working" || activity === "waiting_trust" ? undefined : this.read(record),
  };
  readonly followUp: Subscriber["followUp"] = {
    turn_ended: (record) => this.read(record),
    ended: (record) => this.read(record),
  };
  private readonly readers = new WeakMap<SessionRecord, Reader>();

  constructor(private readonly parts: Parts) {}

  /** Reads each working session now and then. Without a link the readings would only pile up in the outbox. */
  followTurns(): void {
    const { records, link } = this.parts;
    setInterval(() => {
      if (!link.connection) return;
      for (const record of records.withProcess("live")) if (record.activity === "working") void this.read(record);
    }, IN_TURN_MILLISECONDS).unref();
  }

  /** Takes in what the transcript has gained. It never fails: no work depends on it. */
  read(record: SessionRecord): Promise<void> {
    const reader = this.readers.get(record) ?? { transcripts: new Map(), inTurn: pLimit(1) };
    this.readers.set(record, reader);
    return reader
      .inTurn(() => this.readNow(record, reader))
      .catch((error: unknown) => this.parts.log(`A transcript could not be read: ${messageOf(error)}`));
  }

  /** The error that the conversation now ends in, if any. */
  async readFault(record: SessionRecord): Promise<Reading["fault"]> {
    await this.read(record);
    return this.readers.get(record)?.fault;
  }

  /** What the CLI recorded of that error, as of the last reading. */
  faultTextOf(record: SessionRecord): string {
    return this.readers.get(record)?.faultText ?? "";
  }

  private async readTranscript(record: SessionRecord, { transcripts }: Reader): Promise<Reading | undefined> {
    const { agent, transcriptFolder, conversationId } = record;
    const adapter = ADAPTERS.find((candidate) => candidate.agent === agent);
    if (!adapter || !transcriptFolder) return undefined;
    const transcript = transcripts.get(conversationId) ?? adapter.openTranscript(transcriptFolder, conversationId);
    transcripts.set(conversationId, transcript);
    return transcript.read();
  }

  private async readNow(record: SessionRecord, reader: Reader): Promise<void> {
    const { records, processes, outboxSender } = this.parts;
    const { conversationId } = record;
    const reading = await this.readTranscript(record, reader);
    if (!reading) return;
    const { tokens, fault, faultText, ...environment } = reading;
    Object.assign(reader, { fault, faultText });
    if (!isDeepStrictEqual(environment, reader.toldEnvironment)) {
      outboxSender.report({ type: "environment", ...runOf(record), ...environment });
      reader.toldEnvironment = environment;
    }
    const metered = record.meteredMilliseconds ?? 0;
    const worked = Math.max(metered, processes.workingTime(record).read());
    const others = Object.entries(record.conversationTokens ?? {}).filter(
      ([id]) => !isSameConversation(id, conversationId),
    );
    const conversationTokens = { ...Object.fromEntries(others), [conversationId]: tokens };
    const sum = (kind: keyof Tokens): number =>
      Object.values(conversationTokens).reduce((total, each) => total + each[kind], 0);
    const usage = {
      inputTokens: sum("inputTokens"),
      cachedTokens: sum("cachedTokens"),
      outputTokens: sum("outputTokens"),
      workingMilliseconds: (record.usage?.workingMilliseconds ?? 0) + worked - metered,
    };
    if (isDeepStrictEqual(usage, record.usage)) return;
    outboxSender.report({ type: "usage", ...runOf(record), usage });
    records.change(record, { usage, conversationTokens, meteredMilliseconds: worked });
  }
}
