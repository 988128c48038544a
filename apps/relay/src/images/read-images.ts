/** Copies and checks the images that a tool call names, by any form of path in which agents write one. */

import { createHash, randomUUID } from "node:crypto";
import { constants, createWriteStream, type Stats } from "node:fs";
import { type FileHandle, open, readFile, stat } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { posix, win32 } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import { LIMITS } from "@handback/protocol/limits";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { checkImageSize, type ImageFacts, inspectImage } from "@handback/protocol/reports/images";
import { parseArguments } from "@handback/protocol/tools/arguments";
import type { ToolName } from "@handback/protocol/tools/catalogue";
import { copyPath, removeCopies } from "../store/image-files.ts";
import type { Paths } from "../store/paths.ts";
import { explainWrite, makePrivateFolder, PRIVATE_FILE } from "../store/private-files.ts";

export interface PathContext {
  isWindows: boolean;
  /** What a relative path starts from. */
  folder: string;
  home: string;
  temporary: string;
}

function fromUrl(url: string, isWindows: boolean): string {
  try {
    return fileURLToPath(url, { windows: isWindows });
  } catch {
    throw new Refusal("invalid_input", `${url} is not the URL of a file on this computer. Give the file's path.`);
  }
}

/** Git Bash and WSL write drives and the temporary folder in their own ways. */
function onWindows(path: string, { folder, temporary }: PathContext): string {
  const native = path
    .replace(/^\/(?:mnt\/)?([a-z])(?:\/|$)/i, (_, drive: string) => `${drive.toUpperCase()}:/`)
    .replace(/^\/tmp(?=\/|$)/, () => temporary);
  const whole = win32.resolve(folder, native);
  // Merely opening a share would send the user's credentials to its host.
  if (/^[a-z]:\\/i.test(whole)) return whole;
  throw new Refusal("invalid_input", `${path} is on a network share or a device. Copy the image to this computer.`);
}

export function resolveImagePath(given: string, context: PathContext): string {
  const typed = given.trim();
  if (!typed) throw new Refusal("invalid_input", "`path` is empty. Give the image file's path.");
  const { isWindows, home, folder } = context;
  const tilde = isWindows ? /^~(?=$|[\\/])/ : /^~(?=$|\/)/;
  const path = /^file:\//i.test(typed) ? fromUrl(typed, isWindows) : typed.replace(tilde, () => home);
  return isWindows ? onWindows(path, context) : posix.resolve(folder, path);
}

/** Its copy is at `copyPath`. */
export type Image = { id: string; digest: string; facts: ImageFacts };

/** An image's size stands within so many bytes, unless it is a JPEG with much else before that. */
const HEAD_BYTES = 64 * 1024;

function checkFile(stats: Stats): void {
  if (!stats.isFile()) {
    const what = stats.isDirectory() ? "a folder" : "not a regular file";
    throw new Refusal("invalid_input", `That is ${what}. Give the image file's path.`);
  }
  checkImageSize(stats.size);
}

async function copyContent(file: FileHandle, copy: string): Promise<Omit<Image, "id">> {
  const hash = createHash("sha256");
  let head: Buffer = Buffer.alloc(0);
  let bytes = 0;
  await pipeline(
    file.createReadStream({ end: LIMITS.imageBytes, highWaterMark: HEAD_BYTES, autoClose: false }),
    async function* (chunks: AsyncIterable<Buffer>) {
      for await (const chunk of chunks) {
        if (bytes === 0) head = chunk;
        bytes += chunk.length;
        hash.update(chunk);
        yield chunk;
      }
    },
    createWriteStream(copy, { mode: PRIVATE_FILE, flush: true }),
  );
  const digest = hash.digest("hex");
  try {
    return { digest, facts: inspectImage(head, bytes) };
  } catch {
    return { digest, facts: inspectImage(await readFile(copy)) };
  }
}

/** Looks before it opens, since opening a device can act on it, and after, since the path may have changed between. */
async function copyRegularFile(path: string, copy: string): Promise<Omit<Image, "id">> {
  checkFile(await stat(path));
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    checkFile(await file.stat());
    return await copyContent(file, copy);
  } finally {
    await file.close();
  }
}

function explain(error: unknown): string {
  if (isRefusal(error)) return error.message;
  const { code } = error as NodeJS.ErrnoException;
  return code === "ENOENT" || code === "ENOTDIR" ? "There is no such file." : `It cannot be read (${code}).`;
}

async function readImage(paths: Paths, given: string, folder: string): Promise<Image> {
  const context = { isWindows: process.platform === "win32", folder, home: homedir(), temporary: tmpdir() };
  const path = resolveImagePath(given, context);
  const id = randomUUID();
  makePrivateFolder(paths.images);
  try {
    return { id, ...(await copyRegularFile(path, copyPath(paths, id))) };
  } catch (error) {
    removeCopies(paths, [id]);
    const fullDisk = explainWrite(paths.images, error);
    if (fullDisk !== error) throw fullDisk;
    throw new Refusal("invalid_input", `${path === given ? path : `${given} (read as ${path})`}: ${explain(error)}`);
  }
}

function pathsIn(tool: ToolName, given: Record<string, unknown>): string[] {
  if (tool === "attach_image") return [parseArguments(tool, given).path ?? ""];
  return tool === "finish_task" ? (parseArguments(tool, given).images ?? []).map(({ path }) => path) : [];
}

/** In the order of the call's arguments. Relative paths start from the folder. The caller removes the copies. */
export async function readImages(
  paths: Paths,
  tool: ToolName,
  given: Record<string, unknown>,
  folder: string,
): Promise<Image[]> {
  const images: Image[] = [];
  try {
    for (const path of pathsIn(tool, given)) images.push(await readImage(paths, path, folder));
    return images;
  } catch (error) {
    removeCopies(
      paths,
      images.map(({ id }) => id),
    );
    throw error;
  }
}
