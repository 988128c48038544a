/** Whether an agent would gain power by driving another session: whether that one may do more unasked than it may. */
import { readOutput } from "../../actions/steering.ts";
import type { RecordedMode } from "../../agents/adapter.ts";
import { PROGRAM_ADAPTERS } from "../../agents/adapters.ts";
import { type Autonomy, anyOf, describeExcess, UNKNOWN } from "../../agents/autonomy.ts";
import { statusLineOf } from "../../agents/read-modes.ts";
import type { SessionRecord } from "../../sessions/records.ts";
import type { Call } from "./call.ts";

type Comparing = Call<Parameters<typeof readOutput>[0]>;

/** Room for an input box with a draft in it, and for what stands under it. */
const BOTTOM_LINES = 60;

async function recordedMode({
  agent,
  transcriptFolder,
  conversationId,
}: SessionRecord): Promise<RecordedMode | undefined> {
  if (!transcriptFolder) return undefined;
  return PROGRAM_ADAPTERS[agent].modes.readRecord?.(transcriptFolder, conversationId);
}

async function shownMode({ parts }: Comparing, record: SessionRecord): Promise<Autonomy | undefined> {
  const { modes, terminal } = PROGRAM_ADAPTERS[record.agent];
  if (!modes.readStatusLine || !terminal.inputMark || record.process !== "live") return undefined;
  const text = statusLineOf((await readOutput(parts, record, BOTTOM_LINES)).lines, terminal.inputMark);
  return text === undefined ? undefined : modes.readStatusLine(text);
}

/** For a session that is launched again. A CLI may go on in its conversation's last mode, or begin afresh. */
export async function resumedMode(record: SessionRecord, predicted: Autonomy): Promise<Autonomy> {
  const recorded = await recordedMode(record);
  return recorded ? anyOf(predicted, recorded.autonomy) : predicted;
}

/** What the CLI shows now, else what it has recorded in this run, else what was predicted. */
export async function effectiveMode(call: Comparing, record: SessionRecord): Promise<Autonomy> {
  const { autonomy: predicted = UNKNOWN, startedAt } = record;
  if (predicted.isFixed) return predicted;
  const shown = await shownMode(call, record);
  if (shown) return shown;
  const recorded = await recordedMode(record);
  const isOfThisRun = recorded && Date.now() - recorded.at <= call.parts.clock.now() - startedAt;
  return isOfThisRun ? recorded.autonomy : anyOf(predicted, recorded?.autonomy ?? predicted);
}

/** The reason to ask the user, if a session in that mode may do more than the caller. */
export async function whyLessGuarded(call: Comparing, target: Autonomy): Promise<string | undefined> {
  return describeExcess(target, await effectiveMode(call, call.caller));
}
