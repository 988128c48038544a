import type { Session } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import { formatAttached, type NamedImage } from "@handback/protocol/reports/images";
import { hasHandedBack } from "@handback/protocol/sessions/vocabulary";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { type Context, changeWorkspace, type Work } from "../context.ts";
import { findActiveSession, findLatestSession, lockReportedOn, refuseTeammates } from "../sessions/find-session.ts";
import { addImages, checkNamed } from "./images.ts";

type Attachment = ToolInput<"attach_image">;

/** The session that an image goes to: the named one, else the running one, else the latest. */
export async function lockImageSession(tx: Work, input: Attachment): Promise<Session> {
  const { task, session: named } = await lockReportedOn(tx, input);
  const session = named ?? (await findActiveSession(tx, task.id)) ?? (await findLatestSession(tx, task));
  if (!session) throw new Refusal("conflict", `${task.key} has no session yet. Call start_task first.`);
  return refuseTeammates(tx, session);
}

/** Puts an image into the session's coming report or, after a hand-back, its last. */
export async function placeImage(
  tx: Work,
  session: Session,
  { id, facts }: NamedImage,
  caption: string | undefined,
): Promise<string> {
  const last = hasHandedBack(session.state)
    ? await tx.db.report.findFirst({
        where: { sessionId: session.id },
        orderBy: { number: "desc" },
        select: { id: true },
      })
    : null;
  await addImages(tx, session, [{ id, caption }], last?.id ?? null);
  return formatAttached(facts, caption);
}

/** Attaches the file that a relay has read, and will send. Returns what the agent is told. */
export function attachImage(ctx: Context, input: Attachment, named: readonly NamedImage[]): Promise<string> {
  return changeWorkspace(ctx, async (tx) => {
    const session = await lockImageSession(tx, input);
    const [image] = checkNamed(tx, named, input.path ? 1 : 0);
    if (!image) throw new Refusal("invalid_input", "`path` is empty. Give the image file's path.");
    return placeImage(tx, session, image, input.caption);
  });
}
