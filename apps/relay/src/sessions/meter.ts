/** Tells the server what each session runs with and has used. */
import { isDeepStrictEqual } from "node:util";
import type { Activity } from "@handback/protocol/sessions/vocabulary";
import type { Reading, Tokens, Transcript } from "../agents/adapter.ts";
import { ADAPTERS } from "../agents/adapters.ts";
import { messageOf } from "../printable.ts";
import type { Relay } from "../relay.ts";
import { runOf, type SessionRecord } from "./records.ts";

interface Gauge {
  /** By id. A process has several if the user begins a new conversation in it. */
  transcripts: Map<string, Transcript>;
  /** By the monotonic clock. Time that no relay saw is not counted. */
  workingSince?: number;
  uncountedMilliseconds: number;
  toldEnvironment?: unknown;
  turn: Promise<void>;
}

export class Meter {
  private readonly gauges = new WeakMap<SessionRecord, Gauge>();

  constructor(private readonly parts: Pick<Relay, "records" | "outboxSender" | "log">) {}

  /** Working time is when the CLI says that it works, so a wait at a prompt does not count. */
  hear(record: SessionRecord, activity: Activity | undefined): void {
    const gauge = this.gaugeOf(record);
    this.countTime(gauge);
    gauge.workingSince = activity === "working" ? performance.now() : undefined;
    if (activity !== "working" && activity !== "waiting_trust") void this.read(record);
  }

  /** Takes in what the transcript has gained. It never fails: no work depends on it. */
  read(record: SessionRecord): Promise<void> {
    const gauge = this.gaugeOf(record);
    gauge.turn = gauge.turn
      .then(() => this.readNow(record, gauge))
      .catch((error: unknown) => this.parts.log(`A transcript could not be read: ${messageOf(error)}`));
    return gauge.turn;
  }

  private gaugeOf(record: SessionRecord): Gauge {
    const gauge = this.gauges.get(record) ?? {
      transcripts: new Map(),
      uncountedMilliseconds: 0,
      turn: Promise.resolve(),
    };
    this.gauges.set(record, gauge);
    return gauge;
  }

  private countTime(gauge: Gauge): void {
    if (gauge.workingSince === undefined) return;
    gauge.uncountedMilliseconds += Math.round(performance.now() - gauge.workingSince);
    gauge.workingSince = performance.now();
  }

  private async readTranscript(record: SessionRecord, { transcripts }: Gauge): Promise<Reading | undefined> {
    const { agent, transcriptFolder, conversationId } = record;
    const adapter = ADAPTERS.find((candidate) => candidate.agent === agent);
    if (!adapter || !transcriptFolder) return undefined;
    const transcript = transcripts.get(conversationId) ?? adapter.openTranscript(transcriptFolder, conversationId);
    transcripts.set(conversationId, transcript);
    return transcript.read();
  }

  private async readNow(record: SessionRecord, gauge: Gauge): Promise<void> {
    const { records, outboxSender } = this.parts;
    const { conversationId } = record;
    const reading = await this.readTranscript(record, gauge);
    if (!reading) return;
    const { tokens, ...environment } = reading;
    if (!isDeepStrictEqual(environment, gauge.toldEnvironment)) {
      outboxSender.report({ type: "environment", ...runOf(record), ...environment });
      gauge.toldEnvironment = environment;
    }
    this.countTime(gauge);
    // Codex cuts an id short, so one conversation may have been heard of at two lengths.
    const others = Object.entries(record.conversationTokens ?? {}).filter(
      ([id]) => !id.startsWith(conversationId) && !conversationId.startsWith(id),
    );
    const conversationTokens = { ...Object.fromEntries(others), [conversationId]: tokens };
    const sum = (kind: keyof Tokens): number =>
      Object.values(conversationTokens).reduce((total, each) => total + each[kind], 0);
    const usage = {
      inputTokens: sum("inputTokens"),
      cachedTokens: sum("cachedTokens"),
      outputTokens: sum("outputTokens"),
      workingMilliseconds: (record.usage?.workingMilliseconds ?? 0) + gauge.uncountedMilliseconds,
    };
    gauge.uncountedMilliseconds = 0;
    if (isDeepStrictEqual(usage, record.usage)) return;
    outboxSender.report({ type: "usage", ...runOf(record), usage });
    records.change(record, { usage, conversationTokens });
  }
}
