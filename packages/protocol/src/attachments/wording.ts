/** How attachments are named in what people approve and agents read. */
import { formatSize } from "../wording.ts";
import type { Attachment } from "./attachment.ts";

/** The name is quoted, since it is a person's text. */
export function nameAttachment({ name, size }: Attachment): string {
  return `${JSON.stringify(name)} (${formatSize(size)})`;
}

/** Empty if there are none. */
export function formatAttachments(attachments: readonly Attachment[] = []): string {
  return attachments.length > 0 ? `Attached: ${attachments.map(nameAttachment).join(", ")}` : "";
}

/** So much of a digest comes before the name of a file that is saved for an agent. */
export const DIGEST_CHARACTERS = 12;

const ONE_FILE = "The user attached this file. Read it:";
const MANY_FILES = "The user attached these files. Read them:";
const FILE_LINE = new RegExp(String.raw`^- .*[\\/][\da-f]{${DIGEST_CHARACTERS}}-(\S+) \([\d.]+ \w+\)$`);

/** Empty if there are none. No line ends in a path, since a CLI replaces a pasted image's path by a placeholder. */
export function formatFiles(files: readonly { path: string; size: number }[]): string {
  if (files.length === 0) return "";
  const lines = files.map(({ path, size }) => `- ${path} (${formatSize(size)})`);
  return [files.length === 1 ? ONE_FILE : MANY_FILES, ...lines].join("\n");
}

/** Takes what `formatFiles` wrote off the end of a message. A list that holds anything else stays part of the words. */
export function splitFiles(text: string): { words: string; fileNames: string[] } {
  const lines = text.trimEnd().split("\n");
  const heading = lines.findLastIndex((line) => line === ONE_FILE || line === MANY_FILES);
  const listed = heading < 0 ? [] : lines.slice(heading + 1);
  const fileNames = listed.flatMap((line) => FILE_LINE.exec(line)?.[1] ?? []);
  if (fileNames.length === 0 || fileNames.length < listed.length) return { words: text, fileNames: [] };
  return { words: lines.slice(0, heading).join("\n").trimEnd(), fileNames };
}
