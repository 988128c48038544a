/** A file that a person has attached. An order names it by its digest, so the agent gets these bytes or none. */
import { z } from "zod";
import { filled, list } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { MEDIA_TYPE } from "./rules.ts";

export const attachment = z.object({
  id: z.uuid(),
  /** As its person's device called it. A computer saves it under a name of its own. */
  name: filled(LIMITS.title),
  type: z.string().regex(MEDIA_TYPE, "must be a media type, such as image/png"),
  size: z.int().min(1).max(LIMITS.attachmentBytes),
  sha256: z.hash("sha256"),
});
export type Attachment = z.output<typeof attachment>;

export const attachments = list(attachment, LIMITS.attachments);
