/** Finds the files of a session's conversations, and groups them by run. */
import type { ConversationRun } from "@handback/protocol/conversation/channel";
import { Refusal } from "@handback/protocol/refusal";
import { AGENT_ADAPTERS } from "../agents/adapters.ts";
import { conversationsOf, type ListedConversation } from "../sessions/conversation-list.ts";
import type { SessionRecord } from "../sessions/records.ts";
import { ConversationFile } from "./conversation-file.ts";

/** Looking for a file goes through all of a CLI's folders, so a viewer that waits for one does it only this often. */
const LOOK_MILLISECONDS = 1000;

export interface RunFiles extends ConversationRun {
  /** Oldest first. There are several if the conversation was cleared, and none until the CLI has written a row. */
  files: ConversationFile[];
}

export function checkHasConversation({ agent }: SessionRecord): void {
  if (agent === "shell") throw new Refusal("not_found", "A shell has no conversation, only a terminal.");
}

/** It remembers where it has looked, so it is cheap to ask again. */
export class RunFinder {
  private readonly looks = new Map<string, { file?: ConversationFile; againAt: number }>();

  /** Oldest first. A run that has ended with no conversation, as one that failed to start has, is left out. */
  find(record: SessionRecord): RunFiles[] {
    const all = conversationsOf(record);
    const runs = new Map<number, RunFiles>();
    for (const listed of all) {
      const isLast = listed === all.at(-1);
      const { run, agent, startedAt } = listed;
      const file = this.fileOf(record, listed, isLast);
      if (!file && !(isLast && record.process !== "ended")) continue;
      // A conversation that the user went back to comes last, where its new rows are expected.
      const files = runs.get(run)?.files.filter(({ key }) => key !== file?.key) ?? [];
      runs.set(run, { run, agent, startedAt, files: file ? [...files, file] : files });
    }
    return [...runs.values()];
  }

  private fileOf(record: SessionRecord, listed: ListedConversation, isLast: boolean): ConversationFile | undefined {
    const known = this.looks.get(listed.id);
    if (known && (known.file || performance.now() < known.againAt)) return known.file;
    const format = AGENT_ADAPTERS[listed.agent].conversation;
    const path = format.find(listed.transcriptFolder, listed.id);
    const file = path ? new ConversationFile(path, format, record) : undefined;
    this.looks.set(listed.id, { file, againAt: isLast ? performance.now() + LOOK_MILLISECONDS : Infinity });
    return file;
  }
}
