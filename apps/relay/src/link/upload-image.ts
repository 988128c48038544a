/** Sends an image's bytes to the server, ahead of the call that names it. */
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { paragraphs } from "@handback/protocol/wording";
import { messageOf } from "../printable.ts";
import type { Connection } from "./connection.ts";

/** The largest image on a line of one megabit a second, with room to spare. */
const UPLOAD_MILLISECONDS = 5 * 60_000;
/** A fault that outlasts these while the link stays up will not pass by itself. */
const PAUSES_MILLISECONDS = [500, 2000, 8000, 20_000];
const ALREADY_THERE = 409;
const OVER_QUOTA = 403;

export const IMAGES_LEFT_OUT = "Its images were left out, since the workspace has no room for more. Tell the user.";

const IMAGES_MISSED =
  "*From Handback: the server did not take this report's images. On the computer, `handback status` says where they are.*";

/** A hand-back's `details`, with word for its reviewer unless that would get it refused. */
export function withImagesMissed(details: unknown): unknown {
  const noted = paragraphs(typeof details === "string" && details, IMAGES_MISSED);
  return noted.length <= LIMITS.document ? noted : details;
}

export class NoRoom extends Refusal {
  constructor() {
    super("refused", "The workspace has no room for more images. Go on without this one, and tell the user.");
  }
}

export type Uplink = Pick<Connection, "call" | "pairing" | "ended">;
export type Upload = { id: string; content: Uint8Array };

async function put(connection: Uplink, workspaceId: string | undefined, { id, content }: Upload): Promise<void> {
  const path = await connection.call("upload_path", { workspaceId, imageId: id });
  if (path === null) return;
  const response = await fetch(connection.pairing.url + path, {
    method: "PUT",
    headers: { "content-type": "application/octet-stream" },
    body: content as Uint8Array<ArrayBuffer>,
    redirect: "manual",
    signal: AbortSignal.any([connection.ended, AbortSignal.timeout(UPLOAD_MILLISECONDS)]),
  }).catch((error: Error) => {
    throw new Refusal("unavailable", `The image could not be sent: ${messageOf(error.cause ?? error)}.`);
  });
  await response.body?.cancel();
  if (response.ok || response.status === ALREADY_THERE) return;
  if (response.status === OVER_QUOTA) throw new NoRoom();
  const mayPass = response.status >= 500 || response.status === 429;
  throw new Refusal(
    mayPass ? "unavailable" : "refused",
    `The server did not take the image (HTTP ${response.status}).`,
  );
}

export async function uploadImage(connection: Uplink, workspaceId: string | undefined, image: Upload): Promise<void> {
  for (const pause of PAUSES_MILLISECONDS) {
    try {
      return await put(connection, workspaceId, image);
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== "unavailable" || connection.ended.aborted) throw error;
      await sleep(pause);
    }
  }
  return put(connection, workspaceId, image);
}
