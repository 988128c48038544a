/** `handback conversation`. It reads the CLI's own files, so it works with no relay and no server. */
import { setTimeout as sleep } from "node:timers/promises";
import { type ConversationEvent, Repeats } from "@handback/protocol/conversation/events";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { programName } from "@handback/protocol/tasks/vocabulary";
import { FOLLOW_MILLISECONDS } from "../conversations/conversation-server.ts";
import { cutRow } from "../conversations/cut-event.ts";
import { checkHasConversation, type RunFiles, RunFinder } from "../conversations/find-runs.ts";
import { TextWriter } from "../conversations/plain-text.ts";
import { printableLine } from "../printable.ts";
import { readRecord, type SessionRecord } from "../sessions/records.ts";
import { asJson, type JsonOption, paths, show, warn } from "./context.ts";
import { findSession } from "./sessions.ts";

type Options = JsonOption & { follow?: boolean };

/** Gives a function that yields each row of every run once, as the files grow. */
function readOnward(): (record: SessionRecord) => AsyncGenerator<[RunFiles, ConversationEvent[]]> {
  const finder = new RunFinder();
  const offsets = new Map<string, number>();
  return async function* (record) {
    for (const run of finder.find(record)) {
      for (const [index, file] of run.files.entries()) {
        const offset = offsets.get(file.key);
        if (offset === undefined && index > 0) yield [run, [file.cleared()]];
        offsets.set(file.key, Math.min(offset ?? 0, await file.size()));
        for await (const { events, end } of file.rowsFrom(offsets.get(file.key) ?? 0)) {
          offsets.set(file.key, end);
          if (events.length > 0) yield [run, events];
        }
      }
    }
  };
}

export async function showConversation(typed: string, options: Options): Promise<void> {
  let record: SessionRecord | undefined = await findSession(typed);
  const { sessionId } = record;
  checkHasConversation(record);
  process.stdout.once("error", () => process.exit(0));
  const [newRows, writer, repeats] = [readOnward(), new TextWriter(), new Repeats()];
  const listed: object[] = [];
  let shownRun: number | undefined;

  function print({ run, agent }: RunFiles, events: ConversationEvent[]): void {
    if (options.json) {
      for (const event of events.filter((each) => repeats.isNew(each))) {
        if (options.follow) process.stdout.write(`${asJson({ run, ...event })}\n`);
        else listed.push({ run, ...event });
      }
      return;
    }
    const heading = run === shownRun ? [] : [...(shownRun ? [""] : []), `Run ${run}, with ${programName(agent)}`];
    const lines = [...heading, ...cutRow(events).flatMap((event) => writer.write(event))];
    shownRun = run;
    // Line by line, so that an unfinished escape sequence cannot swallow the lines after it.
    if (lines.length > 0) show({}, null, lines.map(printableLine).join("\n"));
  }

  while (record) {
    for await (const [run, events] of newRows(record)) print(run, events);
    if (!options.follow) break;
    await sleep(FOLLOW_MILLISECONDS);
    record = readRecord(paths, sessionId);
  }
  if (options.follow) warn(`Session ${shortId(sessionId)} was deleted.`);
  else if (options.json) show(options, listed, "");
  else if (shownRun === undefined) warn(`The CLI has no record of a conversation in session ${shortId(sessionId)}.`);
}
