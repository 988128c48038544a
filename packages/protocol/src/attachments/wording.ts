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
