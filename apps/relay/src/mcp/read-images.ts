/** Reads and checks the images that a tool call names, by any form of path in which agents write one. */

import { randomUUID } from "node:crypto";
import { constants, type Stats } from "node:fs";
import { open, stat } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { posix, win32 } from "node:path";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { LIMITS } from "@handback/protocol/limits";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { checkImageSize, type ImageFacts, inspectImage } from "@handback/protocol/reports/images";
import { parseArguments } from "@handback/protocol/tools/arguments";
import type { ToolName } from "@handback/protocol/tools/catalogue";
import type { Upload } from "../link/upload-image.ts";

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

export type Image = Upload & { facts: ImageFacts };

function checkFile(stats: Stats): void {
  if (!stats.isFile()) {
    const what = stats.isDirectory() ? "a folder" : "not a regular file";
    throw new Refusal("invalid_input", `That is ${what}. Give the image file's path.`);
  }
  checkImageSize(stats.size);
}

/** Looks before it opens, since opening a device can act on it, and after, since the path may have changed between. */
async function readRegularFile(path: string): Promise<Uint8Array> {
  checkFile(await stat(path));
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    checkFile(await file.stat());
    return await buffer(file.createReadStream({ end: LIMITS.imageBytes, autoClose: false }));
  } finally {
    await file.close();
  }
}

function explain(error: unknown): string {
  if (isRefusal(error)) return error.message;
  const { code } = error as NodeJS.ErrnoException;
  return code === "ENOENT" || code === "ENOTDIR" ? "There is no such file." : `It cannot be read (${code}).`;
}

async function readImage(given: string, folder: string): Promise<Image> {
  const context = { isWindows: process.platform === "win32", folder, home: homedir(), temporary: tmpdir() };
  const path = resolveImagePath(given, context);
  try {
    const content = await readRegularFile(path);
    return { id: randomUUID(), content, facts: inspectImage(content) };
  } catch (error) {
    throw new Refusal("invalid_input", `${path === given ? path : `${given} (read as ${path})`}: ${explain(error)}`);
  }
}

function pathsIn(tool: ToolName, given: Record<string, unknown>): string[] {
  if (tool === "attach_image") return [parseArguments(tool, given).path ?? ""];
  return tool === "finish_task" ? (parseArguments(tool, given).images ?? []).map(({ path }) => path) : [];
}

/** In the order of the call's arguments. Relative paths start from the folder. */
export async function readImages(tool: ToolName, given: Record<string, unknown>, folder: string): Promise<Image[]> {
  const images: Image[] = [];
  for (const path of pathsIn(tool, given)) images.push(await readImage(path, folder));
  return images;
}
