/** What may be attached. Free of zod, so that a page can refuse a file before it sends any of it. */
import { LIMITS } from "../limits.ts";
import { formatSize } from "../wording.ts";

export const MEDIA_TYPE = /^[\w.+-]{1,127}\/[\w.+-]{1,127}$/;

/** A browser gives no type for a file whose ending it does not know. */
export function mediaTypeOr(given: string | undefined): string {
  return given && MEDIA_TYPE.test(given) ? given : "application/octet-stream";
}

/** Whether a page can show a file of this type. */
export function isPicture(type: string | undefined): boolean {
  return /^image\/(png|jpeg|gif|webp)$/.test(type ?? "");
}

/** Why the file cannot join those that are `attached` already, or undefined if it can. */
export function whyNotAttached({ name, size }: { name: string; size: number }, attached: number): string | undefined {
  if (attached >= LIMITS.attachments) return `${name} was left out, since ${LIMITS.attachments} files are the limit.`;
  if (size === 0) return `${name} is empty, or is a folder. Attach a file that has something in it.`;
  if (size <= LIMITS.attachmentBytes) return undefined;
  return `${name} is ${formatSize(size)}, and the limit is ${formatSize(LIMITS.attachmentBytes)}. Attach a part of it.`;
}
