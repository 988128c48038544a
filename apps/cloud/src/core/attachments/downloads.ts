/** Addresses from which an agent or a relay fetches an attachment. The address itself says who may fetch what. */
import type { Attachment } from "@handback/protocol/attachments/attachment";
import { nameAttachment } from "@handback/protocol/attachments/wording";
import { Refusal } from "@handback/protocol/refusal";
import { requireActor } from "../actor.ts";
import { type Context, readWorkspace } from "../context.ts";
import { findStored, type StoredImage } from "../reports/images.ts";
import { stillMayTransfer, type Transferrer } from "../reports/uploads.ts";
import { defineSeal } from "../sealed.ts";
import type { Services } from "../services.ts";

export const DOWNLOAD_PATH = "/api/downloads";
export const DOWNLOAD_MINUTES = 60;

/** A list without keys, since a model has to copy the address. */
type Download = [kind: Transferrer["kind"], holderId: string, userId: string, workspaceId: string, fileId: string];

const TICKET = defineSeal<Download>("download", DOWNLOAD_MINUTES * 60_000);

function pathFor({ services, actor, workspaceId }: Context, fileId: string): string {
  const asker = requireActor(actor, "hosted", "local", "launched", "computer");
  const holder =
    asker.kind === "hosted" ? (["hosted", asker.tokenId] as const) : (["computer", asker.computerId] as const);
  return `${DOWNLOAD_PATH}/${TICKET.close(services, "", [...holder, actor.userId, workspaceId, fileId])}`;
}

export function downloadUrl(ctx: Context, fileId: string): string {
  return ctx.services.config.url + pathFor(ctx, fileId);
}

/** For an agent whose computer has no copies. Empty if there are no attachments. */
export function formatDownloads(ctx: Context, attachments: readonly Attachment[]): string {
  if (attachments.length === 0) return "";
  return [
    `To read an attached file, fetch it with: curl --silent --show-error --fail --output FILE URL`,
    `Each URL works for ${DOWNLOAD_MINUTES} minutes.`,
    ...attachments.map((file) => `- ${nameAttachment(file)}: ${downloadUrl(ctx, file.id)}`),
  ].join("\n");
}

/** Null if the workspace has no such attachment. */
export function relayDownloadPath(ctx: Context, id: string): Promise<string | null> {
  requireActor(ctx.actor, "computer");
  return readWorkspace(ctx, async (tx) =>
    (await tx.db.image.count({ where: { id, name: { not: null } } })) > 0 ? pathFor(tx, id) : null,
  );
}

/** The address of a revoked token, a removed computer or a removed member works no more. */
export async function openDownload(services: Services, ticket: string): Promise<StoredImage> {
  const gone = new Refusal("not_found", "That URL is wrong or has expired.", { hint: "Call get_task for another." });
  const download = TICKET.open(services, "", ticket);
  if (!download) throw gone;
  const [kind, holderId, userId, workspaceId, fileId] = download;
  const person = { userId, name: "A download" };
  const actor: Transferrer =
    kind === "hosted" ? { ...person, kind, tokenId: holderId } : { ...person, kind, computerId: holderId };
  if (!(await stillMayTransfer(services, actor))) throw gone;
  return findStored({ services, actor, workspaceId }, fileId);
}
