/**
 * The files that people have attached for a session's agent. They lie outside the repository, in a folder that the
 * agent may read without a prompt, and stay through every run until the session's record goes.
 */

import { createHash } from "node:crypto";
import { existsSync, realpathSync, rmSync } from "node:fs";
import { join, posix } from "node:path";
import type { Attachment } from "@handback/protocol/attachments/attachment";
import { DIGEST_CHARACTERS, formatFiles } from "@handback/protocol/attachments/wording";
import { attachmentsOf, type Brief } from "@handback/protocol/tasks/brief";
import { normalized } from "@handback/protocol/wording";
import type { Paths } from "./paths.ts";
import { makePrivateFolder, replaceFile } from "./private-files.ts";

/** In characters of up to four bytes each. A file system takes a name of 255 bytes. */
const STEM_CHARACTERS = 45;
const ENDING_CHARACTERS = 12;

export interface SavedFile {
  path: string;
  size: number;
}

/** Makes the folder. The path is a real one, since a CLI's permission does not cover where a link leads. */
export function filesFolder(paths: Paths, sessionId: string): string {
  makePrivateFolder(paths.files);
  const folder = join(paths.files, sessionId);
  makePrivateFolder(folder);
  return realpathSync(folder);
}

function plain(part: string, limit: number): string {
  return [...part.replace(/[^\p{Letter}\p{Mark}\p{Number}._-]+|\p{Default_Ignorable_Code_Point}+/gu, "_")]
    .slice(0, limit)
    .join("");
}

/**
 * The name holds nothing that a shell or an input box acts on. The digest in front keeps two files of one name apart,
 * and keeps a CLI from taking an attached `AGENTS.md` for its own instructions.
 */
export function savedName({ name, sha256 }: { name: string; sha256: string }): string {
  const parts = posix.parse(normalized(name, "NFC").replaceAll("\\", "/"));
  const safe = plain(parts.name, STEM_CHARACTERS) + plain(parts.ext, ENDING_CHARACTERS);
  // Windows drops the dots at the end of a name.
  return `${sha256.slice(0, DIGEST_CHARACTERS).toLowerCase()}-${safe.replace(/\.+$/, "") || "file"}`;
}

/** Saving the same file again gives the same path. Each `owner` gets a copy of its own, which it may delete. */
export function saveFile(paths: Paths, sessionId: string, name: string, content: Uint8Array, owner = ""): SavedFile {
  const sha256 = createHash("sha256").update(owner).update(content).digest("hex");
  const path = join(filesFolder(paths, sessionId), savedName({ name, sha256 }));
  replaceFile(path, content);
  return { path, size: content.length };
}

/** Undefined if the session's folder does not have it. */
export function savedFile(paths: Paths, sessionId: string, file: Attachment): SavedFile | undefined {
  const path = join(paths.files, sessionId, savedName(file));
  return existsSync(path) ? { path: realpathSync(path), size: file.size } : undefined;
}

/** Says where the files of the session's task are. */
export function formatTaskFiles(
  paths: Paths,
  { sessionId, brief }: { sessionId: string; brief: Brief | null },
): string {
  return formatFiles((brief ? attachmentsOf(brief) : []).flatMap((file) => savedFile(paths, sessionId, file) ?? []));
}

export function removeFiles(paths: Paths, sessionId: string): void {
  rmSync(join(paths.files, sessionId), { recursive: true, force: true });
}
