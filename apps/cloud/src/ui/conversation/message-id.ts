/** Names a message by its draft and its content, so that a second try arrives once and an edited one is not taken for a repeat. */
import type { WrittenMessage } from "./message-box.tsx";

export async function messageIdOf({ draftId, text, files }: WrittenMessage): Promise<string> {
  const content = JSON.stringify([
    draftId,
    text,
    files.map(({ name, size, lastModified }) => [name, size, lastModified]),
  ]);
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(content));
  const hex = Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}
