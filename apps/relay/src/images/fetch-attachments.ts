/** Fetches the files that an order names, and keeps only the very bytes whose digest was signed. */
import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import type { Attachment } from "@handback/protocol/attachments/attachment";
import { Refusal } from "@handback/protocol/refusal";
import type { CloudLink } from "../link/cloud-link.ts";
import { type Connection, Unanswered } from "../link/connection.ts";
import { openRequest } from "../link/request.ts";
import { messageOf } from "../printable.ts";
import type { Paths } from "../store/paths.ts";
import { type SavedFile, savedFile, saveFile } from "../store/session-files.ts";

/** A download may take any time, as long as it moves. */
const STALLED_MILLISECONDS = 60_000;

export interface FetchParts {
  paths: Paths;
  link: Pick<CloudLink, "connection">;
}

/** It stops reading once it has more than `size` bytes, which are then the wrong ones anyway. */
async function download({ pairing, ended }: Connection, path: string, size: number): Promise<Buffer> {
  const request = openRequest(new URL(pairing.url + path), { signal: ended, timeout: STALLED_MILLISECONDS });
  request.on("timeout", () => request.destroy(new Error("The download stalled.")));
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request.on("response", resolve).on("error", reject).end();
    });
    if (response.statusCode !== 200) throw new Error(`The server answered with HTTP ${response.statusCode}.`);
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of response) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > size) break;
    }
    return Buffer.concat(chunks);
  } finally {
    request.destroy();
  }
}

function isApproved(content: Buffer, { size, sha256 }: Attachment): boolean {
  return content.length === size && hash("sha256", content) === sha256.toLowerCase();
}

async function fetchApproved({ link }: FetchParts, workspaceId: string, file: Attachment): Promise<Buffer> {
  const { connection } = link;
  const dropped = new Unanswered("The link to the Handback server dropped.");
  if (!connection) throw dropped;
  const name = JSON.stringify(file.name);
  const path = await connection.call("download_path", { workspaceId, attachmentId: file.id });
  if (!path) throw new Refusal("not_found", `The server no longer has ${name}. Remove it, or attach it again.`);
  const content = await download(connection, path, file.size).catch((error: unknown) => {
    if (connection.ended.aborted) throw dropped;
    throw new Refusal("unavailable", `${name} could not be fetched, so try again. ${messageOf(error)}`);
  });
  if (isApproved(content, file)) return content;
  throw new Refusal("refused", `The server sent another file than the ${name} that you approved, so no agent gets it.`);
}

/** Those that the session's folder lacks, or has in a copy that has since been changed. */
export async function findMissing(
  paths: Paths,
  sessionId: string,
  files: readonly Attachment[],
): Promise<Attachment[]> {
  const missing: Attachment[] = [];
  for (const file of files) {
    const saved = savedFile(paths, sessionId, file);
    if (!saved || !isApproved(await readFile(saved.path), file)) missing.push(file);
  }
  return missing;
}

/** Saves them in that session's folder. A file that is there already is not fetched again. */
export async function fetchAttachments(
  parts: FetchParts,
  { workspaceId, sessionId }: { workspaceId: string; sessionId: string },
  files: readonly Attachment[] = [],
): Promise<SavedFile[]> {
  const { paths } = parts;
  for (const file of await findMissing(paths, sessionId, files)) {
    saveFile(paths, sessionId, file.name, await fetchApproved(parts, workspaceId, file));
  }
  return files.flatMap((file) => savedFile(paths, sessionId, file) ?? []);
}
