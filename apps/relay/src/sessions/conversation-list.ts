/** The conversations that a session has had. Its record keeps the list, since each run replaces the rest of that record. */
import { AGENTS, type Program } from "@handback/protocol/tasks/vocabulary";
import { z } from "zod";

export const listedConversation = z.object({
  /** The run that began it, or that began the conversation that it was cleared from, and when that run started. */
  run: z.int(),
  startedAt: z.int(),
  agent: z.enum(AGENTS),
  transcriptFolder: z.string(),
  id: z.string(),
});
export type ListedConversation = z.output<typeof listedConversation>;

interface Run {
  run: number;
  startedAt: number;
  agent: Program;
  transcriptFolder?: string;
  conversationId: string;
  conversations?: ListedConversation[];
}

/** Codex cuts an id short, so one conversation may have been heard of at two lengths. */
export function isSameConversation(id: string, other: string): boolean {
  return id.startsWith(other) || other.startsWith(id);
}

/** Oldest first. A record that release 0.1.0 wrote has no list, and knows only its last. */
export function conversationsOf(record: Run | undefined): ListedConversation[] {
  return record ? (record.conversations ?? withConversation([], record)) : [];
}

/** Adds the conversation that the run is in, unless the list ends with it. */
export function withConversation(known: ListedConversation[], current: Run): ListedConversation[] {
  const { run, startedAt, agent, transcriptFolder, conversationId: id } = current;
  const last = known.at(-1);
  if (agent === "shell" || !transcriptFolder || (last && isSameConversation(last.id, id))) return known;
  return [...known, { run, startedAt, agent, transcriptFolder, id }];
}

/** For a process that has gone over to another conversation, which is shown as the rest of the one before. */
export function afterSwitch(record: Run, conversationId: string): ListedConversation[] {
  const known = conversationsOf(record);
  return withConversation(known, { ...record, ...known.at(-1), conversationId });
}
