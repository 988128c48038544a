/** Saves what a person notes on the diff of a session of theirs. Each change is safe to repeat. */
import { hash } from "node:crypto";
import { list, text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { linePlace } from "@handback/protocol/review/places";
import { count, paragraphs } from "@handback/protocol/wording";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type Context, changeWorkspace, type Work } from "../context.ts";
import { id } from "../ids.ts";
import { holdToQuota } from "../quotas.ts";
import { findSession } from "../sessions/find-session.ts";

/** Writes the unsent comment at a place. Blank text deletes it. */
const commentChange = z.object({
  type: z.literal("comment"),
  place: linePlace,
  /** Where it stood, if it has followed its line since. */
  from: linePlace.optional(),
  text: text(LIMITS.comment).trim(),
  /** Its text as the writer last saw it. */
  was: text(LIMITS.comment).trim(),
  round: z.int32().min(0),
});
const resolveChange = z.object({ type: z.literal("resolve"), id, isResolved: z.boolean() });
/** A null `version` takes the mark away. */
const markChange = z.object({
  type: z.literal("mark"),
  path: text(LIMITS.path),
  version: text(LIMITS.name).nullable(),
});

const noteChange = z.discriminatedUnion("type", [commentChange, resolveChange, markChange]);
export type NoteChange = z.output<typeof noteChange>;

export const noteChanges = z.object({ sessionId: id, changes: list(noteChange, LIMITS.list) });

type Owner = { workspaceId: string; sessionId: string; userId: string };

/** What another browser wrote at the same place meanwhile is kept, before the new text. */
function mergeTexts(stored: string[], { text: typed, was }: z.output<typeof commentChange>): string {
  const others = stored.filter((other) => other !== was && !typed.includes(other));
  return paragraphs(...others, !others.some((other) => other.includes(typed)) && typed);
}

async function writeComment(tx: Work, owner: Owner, change: z.output<typeof commentChange>): Promise<void> {
  const { lineComment } = tx.db;
  const { place, from = place, round } = change;
  const places = [from, place].map(({ path, side, line, version }) => ({ path, side, line, version }));
  const there = await lineComment.findMany({ where: { ...owner, resolved: false, OR: places } });
  const unsent = there.filter(({ sentInRun }) => sentInRun === null);
  const isLateRepeat = unsent.length === 0 && there.some((sent) => sent.text === change.text && sent.round === round);
  if (isLateRepeat) return;
  const texts = unsent.map((comment) => comment.text);
  const merged = mergeTexts(texts, change);
  if (merged.length > LIMITS.comment)
    throw new Refusal("conflict", "With what you wrote on that line in another browser, it is too long. Shorten it.");
  await lineComment.deleteMany({ where: { id: { in: unsent.map((comment) => comment.id) } } });
  if (merged === "") return;
  if ((await lineComment.count({ where: owner })) >= LIMITS.lineComments) {
    const full = `This session has its ${count(LIMITS.lineComments, "comment")} on lines.`;
    throw new Refusal("refused", `${full} Write the rest in Request changes.`);
  }
  if (Buffer.byteLength(merged) > Buffer.byteLength(texts.join(""))) holdToQuota(tx, "text");
  await lineComment.create({ data: { ...owner, ...place, text: merged, round } });
}

async function markFile(tx: Work, owner: Owner, { path, version }: z.output<typeof markChange>): Promise<void> {
  const { readMark } = tx.db;
  const pathDigest = hash("sha256", path, "base64url");
  const { count: replaced } = await readMark.deleteMany({ where: { ...owner, pathDigest } });
  if (version === null) return;
  if (replaced === 0) {
    if ((await readMark.count({ where: owner })) >= LIMITS.diffFiles)
      throw new Refusal("refused", `This session has its ${count(LIMITS.diffFiles, "file")} marked as read.`);
    holdToQuota(tx, "text");
  }
  await readMark.create({ data: { ...owner, pathDigest, path, version } });
}

/** Gives a time from which the notes that are read hold these changes. */
export async function changeNotes(ctx: Context, input: z.output<typeof noteChanges>): Promise<number> {
  const { userId } = requireActor(ctx.actor, "person");
  await changeWorkspace(ctx, async (tx) => {
    const { id: sessionId, workspaceId, shortId, ...session } = await findSession(tx, input.sessionId);
    if (session.userId !== userId)
      throw new Refusal("refused", `Session ${shortId} is a teammate's, and only they can review its code.`);
    await tx.db.execute`SELECT 1 FROM sessions WHERE id = ${sessionId}::uuid FOR NO KEY UPDATE`;
    const owner = { workspaceId, sessionId, userId };
    for (const change of input.changes) {
      if (change.type === "comment") await writeComment(tx, owner, change);
      else if (change.type === "mark") await markFile(tx, owner, change);
      else {
        const where = { ...owner, id: change.id, sentInRun: { not: null } };
        await tx.db.lineComment.updateMany({ where, data: { resolved: change.isResolved } });
      }
    }
    tx.emit({ kind: "notes", workspaceId, sessionId });
  });
  return ctx.services.now().getTime();
}
