/** Which files count as images, told by their content. The relay and the cloud both check. */

import { imageDimensionsFromData } from "image-dimensions";
import { z } from "zod";
import { LIMITS } from "../limits.ts";
import { Refusal } from "../refusal.ts";
import { formatSize } from "../wording.ts";

const TYPES = ["png", "jpeg", "gif", "webp"] as const;

const imageFacts = z.object({ type: z.enum(TYPES), width: z.int32(), height: z.int32(), bytes: z.int32() });
export type ImageFacts = z.output<typeof imageFacts>;

/** An image that a relay sends after the call that names it. An outbox of release 0.1.0 holds only the id. */
export const namedImage = z.preprocess(
  (given) => (typeof given === "string" ? { id: given } : given),
  z.object({ id: z.uuid(), digest: z.hash("sha256").optional(), facts: imageFacts.optional() }),
);
export type NamedImage = z.output<typeof namedImage>;

/** Why a relay has stopped trying to send an image. */
export const imageRefusal = z.enum(["no_room", "not_an_image", "too_large", "lost"]);
export type ImageRefusal = z.output<typeof imageRefusal>;

export const IMAGE_REFUSALS: Record<ImageRefusal, string> = {
  no_room: "The workspace has no room for more images.",
  not_an_image: "The file is not an image.",
  too_large: "It is too large for the server, or for a proxy in front of it.",
  lost: "The computer no longer has the file.",
};

/** For before a file is read. */
export function checkImageSize(bytes: number): void {
  if (bytes <= LIMITS.imageBytes) return;
  const problem = `The image is ${formatSize(bytes)}, and the limit is ${formatSize(LIMITS.imageBytes)}.`;
  throw new Refusal("invalid_input", `${problem} Crop it, or save it smaller.`);
}

/** Undefined for a file that is no image. */
export function findImageFacts(content: Uint8Array): Omit<ImageFacts, "bytes"> | undefined {
  const found = imageDimensionsFromData(content);
  const type = TYPES.find((candidate) => candidate === found?.type);
  if (!found || !type || ![found.width, found.height].every((side) => side > 0 && side < 2 ** 31)) return undefined;
  return { type, width: found.width, height: found.height };
}

/** `content` may be only the start of a file of so many bytes. */
export function inspectImage(content: Uint8Array, bytes: number = content.length): ImageFacts {
  checkImageSize(bytes);
  const found = findImageFacts(content);
  if (found) return { ...found, bytes };
  throw new Refusal("invalid_input", "The file is not a PNG, JPEG, GIF or WebP image. Save it as one of those.");
}

export function checkImageCount(total: number): void {
  if (total <= LIMITS.imagesPerSession) return;
  throw new Refusal(
    "refused",
    `A session takes ${LIMITS.imagesPerSession} images, and that would be more. Go on without it.`,
  );
}

/** What the agent is told once an image is attached. */
export function formatAttached(image: ImageFacts | undefined, caption: string | undefined): string {
  const name = caption ? JSON.stringify(caption) : "an image";
  if (!image) return `Attached ${name}.`;
  return `Attached ${name}: ${image.width}×${image.height} ${image.type.toUpperCase()}, ${formatSize(image.bytes)}.`;
}
