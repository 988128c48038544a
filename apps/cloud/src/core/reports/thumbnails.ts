/** Small copies of images, for lists. Each is made when it is first asked for, and is then kept in its image's row. */
import { buffer } from "node:stream/consumers";
import { Refusal } from "@handback/protocol/refusal";
import pLimit from "p-limit";
import { shrinkImage, THUMBNAIL_PIXELS } from "../../platform/files/shrink-image.ts";
import { type Context, readWorkspace } from "../context.ts";
import type { StoredImage } from "./images.ts";

/** An image within both of these costs a phone little more than its thumbnail would. */
const SMALL_BYTES = 64 * 1024;
const SMALL_PIXELS = (2 * THUMBNAIL_PIXELS) ** 2;

/** A page asks for all of its thumbnails at once, and each needs its whole original in memory. */
const inTurn = pLimit(2);

async function makeThumbnail(ctx: Context, image: StoredImage): Promise<Uint8Array> {
  const { files, log } = ctx.services;
  const thumbnail = await shrinkImage(await buffer(await files.read(image))).catch((error: unknown) => {
    log.warn({ err: error, imageId: image.id }, "could not make a thumbnail");
    throw new Refusal("not_found", "That image is damaged, or too large for a thumbnail. Open it at its full size.");
  });
  const where = { id: image.id, digest: image.digest };
  await readWorkspace(ctx, ({ db }) => db.image.updateMany({ where, data: { thumbnail } }));
  return thumbnail;
}

/** Gives WebP, or undefined for an image that is small enough to be its own thumbnail. */
export async function readThumbnail(ctx: Context, image: StoredImage): Promise<Uint8Array | undefined> {
  if (!image.type) throw new Refusal("not_found", "That file is no image.");
  if (image.bytes <= SMALL_BYTES && image.width * image.height <= SMALL_PIXELS) return undefined;
  return image.thumbnail ?? inTurn(() => makeThumbnail(ctx, image));
}
