/** Shortens an event, so that no row of a CLI's record can overfill a payload. */
import { stripVTControlCharacters } from "node:util";
import type { ConversationEvent, Edit } from "@handback/protocol/conversation/events";

/** What is sent unasked: prose in full, and of a tool enough to see what it did. */
const PROSE_CHARACTERS = 50_000;
const TOOL_CHARACTERS = 4000;
/** For a text, and again for the edits. At JSON's worst, six bytes to a character, both fit in a socket's message. */
export const WHOLE_CHARACTERS = 250_000;
/** Longer than any real tool's name or call's id. */
const NAME_CHARACTERS = 200;
/** Roughly what an edit costs as JSON beyond its strings, so that many empty ones are bounded too. */
const EDIT_CHARACTERS = 25;

function cutEdits(edits: Edit[], limit: number): Edit[] {
  let room = limit;
  return edits.flatMap(({ path, patch }) => {
    room -= EDIT_CHARACTERS + path.length;
    if (room < 0) return [];
    const kept = patch.length > room ? patch.slice(0, patch.lastIndexOf("\n", room) + 1) : patch;
    room -= kept.length;
    return { path, patch: kept };
  });
}

export function cutEvent(event: ConversationEvent, limit: number): ConversationEvent {
  if (!("text" in event)) return event;
  const cut = { ...event };
  if (cut.text.length > limit) {
    cut.text = cut.text.slice(0, limit).replace(/\p{Surrogate}$/u, "");
    cut.isCut = true;
  }
  if ("callId" in cut) cut.callId = cut.callId.slice(-NAME_CHARACTERS);
  if (cut.type === "tool_call") cut.name = cut.name.slice(0, NAME_CHARACTERS);
  if (cut.type === "tool_result") {
    const edits = cutEdits(cut.edits, limit);
    if (cut.edits.some(({ patch }, index) => patch !== edits[index]?.patch)) cut.isCut = true;
    return { ...cut, edits, text: stripVTControlCharacters(cut.text) };
  }
  return cut;
}

/** The events of one row, as they are sent unasked. Together they are no longer than one that is asked for. */
export function cutRow(events: ConversationEvent[]): ConversationEvent[] {
  const share = Math.floor(WHOLE_CHARACTERS / events.length);
  return events.map((event) =>
    cutEvent(event, Math.min(share, "callId" in event ? TOOL_CHARACTERS : PROSE_CHARACTERS)),
  );
}
