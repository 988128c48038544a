/** What happened to a person through no act of theirs. Every page shows it until they dismiss it. */
import type { Transaction } from "@handback/db/database";
import type { Notice, Prisma } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type AccountContext, changeAccount, readAccount } from "../context.ts";
import { id } from "../ids.ts";

/** More would push the page off a phone's screen. The older ones follow as these are dismissed. */
const SHOWN = 3;

export type NoticeView = Pick<Notice, "id" | "text">;

/** The caller publishes a change of that account, so that its open pages show the notice. */
export async function addNotice(db: Transaction, data: Prisma.NoticeCreateManyInput): Promise<void> {
  await db.notice.createMany({ data });
}

/** The newest first. */
export function listNotices(ctx: AccountContext): Promise<NoticeView[]> {
  requireActor(ctx.actor, "person");
  return readAccount(ctx, ({ db }) =>
    db.notice.findMany({ select: { id: true, text: true }, orderBy: { at: "desc" }, take: SHOWN }),
  );
}

export const noticeChoice = z.object({ noticeId: id });

export function dismissNotice(ctx: AccountContext, { noticeId }: z.output<typeof noticeChoice>): Promise<void> {
  requireActor(ctx.actor, "person");
  return changeAccount(ctx, async ({ db }) => {
    const { count } = await db.notice.deleteMany({ where: { id: noticeId } });
    if (count === 0) throw new Refusal("not_found", "That notice was dismissed already.");
  });
}
