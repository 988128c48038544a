/** Tells from a CLI's own record whether its model has been given a message. */
import { lettersOf } from "../keeper/message.ts";
import type { SessionRecord } from "../sessions/records.ts";
import { RunFinder } from "./find-runs.ts";
import { RunReader } from "./run-reader.ts";

/** Enough to tell two messages apart, and fewer than an event keeps when it is cut. */
const COMPARED_CHARACTERS = 200;

/** Each call of the result reads only what is new, and says whether the user's words since that time begin like these. */
export function watchForMessage(record: SessionRecord, words: string, since: number): () => Promise<boolean> {
  const letters = lettersOf(words.slice(0, COMPARED_CHARACTERS));
  const finder = new RunFinder();
  let reader: RunReader | undefined;
  return async () => {
    let events = await reader?.newer();
    if (!events) {
      const files = record.agent === "shell" ? [] : (finder.find(record).at(-1)?.files ?? []);
      if (files.length === 0) return false;
      reader = await RunReader.atEnd(files);
      ({ events } = await reader.earlier());
    }
    return events.some(
      (event) =>
        (event.type === "user" || event.type === "notice") &&
        (event.at ?? 0) >= since &&
        lettersOf(event.text).includes(letters),
    );
  };
}
