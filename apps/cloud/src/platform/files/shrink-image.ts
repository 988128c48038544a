// Makes a small copy of an image that anyone may have written.
import type Sharp from "sharp";

/** Fills a report's tile on a screen with two pixels to the point. */
export const THUMBNAIL_PIXELS = 640;
/** A phone's largest photo has half as many. It bounds the memory that a small file can ask for. */
const MOST_PIXELS = 100_000_000;
const MOST_SECONDS = 20;
const READERS = ["Png", "Jpeg", "Nsgif", "Webp"].map((format) => `VipsForeignLoad${format}Buffer`);

let loading: Promise<typeof Sharp> | undefined;

/** The library is large, so only a server that is asked for a thumbnail loads it. */
async function load(): Promise<typeof Sharp> {
  const { default: sharp } = await import("sharp");
  sharp.block({ operation: ["VipsForeignLoad"] });
  sharp.unblock({ operation: READERS });
  sharp.cache(false);
  return sharp;
}

/** Gives WebP, upright and without the original's metadata. Rejects for an image that it cannot read within its bounds. */
export async function shrinkImage(content: Uint8Array): Promise<Uint8Array<ArrayBuffer>> {
  loading ??= load();
  const sharp = await loading;
  const small = await sharp(content, { autoOrient: true, failOn: "none", limitInputPixels: MOST_PIXELS })
    .resize(THUMBNAIL_PIXELS, THUMBNAIL_PIXELS, { fit: "inside", withoutEnlargement: true })
    .webp()
    .timeout({ seconds: MOST_SECONDS })
    .toBuffer();
  return new Uint8Array(small);
}
