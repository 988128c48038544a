/** Single-use addresses to which an image's bytes are sent. The address itself says who may send what. */
import { randomUUID } from "node:crypto";
import { Refusal } from "@handback/protocol/refusal";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { type HostedAgent, type Relay, requireActor } from "../actor.ts";
import { type Context, changeWorkspace, readWorkspace } from "../context.ts";
import { defineSeal } from "../sealed.ts";
import type { Services } from "../services.ts";
import { lockSession } from "../sessions/find-session.ts";
import { lockImageSession, placeImage } from "./attach-image.ts";
import { findAwaited, storeAwaited } from "./awaited-images.ts";
import { checkRoom, storeImage } from "./images.ts";

export const UPLOAD_PATH = "/api/uploads";
export const UPLOAD_MINUTES = 10;

/** Whom an address for sending or fetching a file is made out to. */
export type Transferrer = HostedAgent | Relay;

export interface Upload {
  actor: Transferrer;
  workspaceId: string;
  imageId: string;
  /** A hosted agent's image is attached as it arrives. A relay has named its own in an earlier call. */
  attachTo?: { sessionId: string; caption?: string | undefined };
}

const TICKET = defineSeal<Upload>("upload", UPLOAD_MINUTES * 60_000);

function pathFor(services: Services, upload: Upload): string {
  return `${UPLOAD_PATH}/${TICKET.close(services, "", upload)}`;
}

export function hostedUploadPath(ctx: Context, input: ToolInput<"attach_image">): Promise<string> {
  const actor = requireActor(ctx.actor, "hosted");
  return readWorkspace(ctx, async (tx) => {
    const session = await lockImageSession(tx, input);
    await checkRoom(tx, session, 1);
    const attachTo = { sessionId: session.id, caption: input.caption };
    return pathFor(tx.services, { actor, workspaceId: tx.workspaceId, imageId: randomUUID(), attachTo });
  });
}

/** Null unless the image is awaited. */
export function relayUploadPath(ctx: Context, imageId: string): Promise<string | null> {
  const actor = requireActor(ctx.actor, "computer");
  return readWorkspace(ctx, async (tx) =>
    (await findAwaited(tx, imageId)) ? pathFor(tx.services, { actor, workspaceId: tx.workspaceId, imageId }) : null,
  );
}

/** A revoked token's or a removed computer's address works no more. */
export async function stillMayTransfer(services: Services, actor: Transferrer): Promise<boolean> {
  const holder = await services.database.asPerson<object | null>(actor.userId, (db) =>
    actor.kind === "hosted"
      ? db.agentToken.findUnique({ where: { id: actor.tokenId } })
      : db.computer.findUnique({ where: { id: actor.computerId } }),
  );
  return holder !== null;
}

/** To be called before any of the body is read. */
export async function openUpload(services: Services, ticket: string): Promise<Upload> {
  const upload = TICKET.open(services, "", ticket);
  if (!upload || !(await stillMayTransfer(services, upload.actor)))
    throw new Refusal("not_found", "That upload URL is wrong or has expired. Call attach_image for another.");
  return upload;
}

/** Returns what the sender is told. */
export function receiveUpload(services: Services, upload: Upload, content: Uint8Array): Promise<string> {
  const { actor, workspaceId, imageId, attachTo } = upload;
  return changeWorkspace({ services, actor, workspaceId }, async (tx) => {
    if (!attachTo) return storeAwaited(tx, imageId, content).then(() => "Stored.");
    const { session } = await lockSession(tx, attachTo.sessionId);
    await checkRoom(tx, session, 1);
    const facts = await storeImage(tx, imageId, content);
    return placeImage(tx, session, { id: imageId, facts }, attachTo.caption);
  });
}
