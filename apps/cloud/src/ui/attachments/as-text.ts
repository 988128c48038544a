/** A list of attachments as the text that a form's draft keeps. The files themselves are on the server by then. */
import type { Attachment } from "@handback/protocol/attachments/attachment";

export function attachmentsToText(attachments: readonly Attachment[]): string {
  return attachments.length > 0 ? JSON.stringify(attachments) : "";
}

export function attachmentsFromText(text: string | undefined): Attachment[] {
  return text ? JSON.parse(text) : [];
}

/** A draft's text as a person reads it: such a list by its files' names, and any other text as it is. */
export function showDraftText(text: string): string {
  if (!/^\[\{"id":"[\da-f-]{36}","name":.*"sha256":"[\da-f]{64}"\}\]$/.test(text)) return text;
  try {
    return attachmentsFromText(text)
      .map(({ name }) => name)
      .join(", ");
  } catch {
    // Someone typed what only looks like one.
    return text;
  }
}
