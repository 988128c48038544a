/** One try at sending an image's bytes to the server, streamed from its file. */
import { createReadStream, statSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { pipeline } from "node:stream/promises";
import type { ImageRefusal } from "@handback/protocol/reports/images";
import type { Connection } from "../link/connection.ts";
import { openRequest } from "../link/request.ts";
import type { Upload } from "../store/image-files.ts";

/** An upload may take any time, as long as it moves. */
const STALLED_MILLISECONDS = 2 * 60_000;
const TOO_LARGE = 413;
const REFUSALS: Record<number, ImageRefusal> = { 400: "not_an_image", 403: "no_room" };

export type Uplink = Pick<Connection, "call" | "pairing" | "ended">;

function put(url: URL, file: string, bytes: number, signal: AbortSignal): Promise<IncomingMessage> {
  const headers = { "content-type": "application/octet-stream", "content-length": bytes };
  const options = { method: "PUT", headers, signal, timeout: STALLED_MILLISECONDS };
  const request = openRequest(url, options);
  return new Promise<IncomingMessage>((resolve, reject) => {
    request.on("response", resolve).on("error", reject);
    request.on("timeout", () => request.destroy(new Error("The upload stalled.")));
    pipeline(createReadStream(file), request).catch(reject);
  }).finally(() => request.destroy());
}

/** Gives the reason if the image can never arrive, and throws if another try may work. */
export async function uploadImage(connection: Uplink, upload: Upload, file: string): Promise<ImageRefusal | undefined> {
  const path = await connection.call("upload_path", upload);
  if (path === null) return undefined;
  const bytes = statSync(file, { throwIfNoEntry: false })?.size;
  if (bytes === undefined) return "lost";
  const { statusCode = 0, headers } = await put(new URL(connection.pairing.url + path), file, bytes, connection.ended);
  if (statusCode === 200) return undefined;
  if (statusCode === TOO_LARGE) return "too_large";
  // The server refuses in JSON. A page with the same status is a proxy's, and says nothing about the image.
  const refusal = headers["content-type"]?.startsWith("application/json") && REFUSALS[statusCode];
  if (refusal) return refusal;
  throw new Error(`The server answered with HTTP ${statusCode}.`);
}
