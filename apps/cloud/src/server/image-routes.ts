/** Takes images in at single-use addresses, and serves them to their workspace's members. */

import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { checkImageSize } from "@handback/protocol/reports/images";
import express, { type Router } from "express";
import { ORIGIN_SECRET } from "../core/accounts/origin-secret.ts";
import { imagePath } from "../core/links.ts";
import { readImage } from "../core/reports/images.ts";
import { openUpload, receiveUpload, UPLOAD_PATH } from "../core/reports/uploads.ts";
import type { Services } from "../core/services.ts";
import { requestPerson } from "../gateway/request-person.ts";
import { askForOriginSecret } from "./origin-secret.ts";

/** Whatever a file holds, a browser treats it as an image and nothing else, and no other site embeds it. */
const IMAGE_HEADERS = {
  "x-content-type-options": "nosniff",
  "content-security-policy": "default-src 'none'; sandbox",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "private, max-age=3600",
  vary: `cookie, ${ORIGIN_SECRET}`,
};

const readBody = promisify(express.raw({ type: () => true, limit: LIMITS.imageBytes, inflate: false }));

export function createImageRoutes(services: Services): Router {
  const routes = express.Router();
  routes.put(`${UPLOAD_PATH}/:ticket`, async (request, response) => {
    const upload = await openUpload(services, request.params.ticket);
    checkImageSize(Number(request.headers["content-length"] ?? 0));
    await readBody(request, response);
    response.type("text").send(`${await receiveUpload(services, upload, request.body ?? Buffer.alloc(0))}\n`);
  });
  routes.get(imagePath(":workspaceId", ":imageId"), async (request, response) => {
    if (askForOriginSecret(services, request, response)) return;
    const actor = await requestPerson(services, request);
    if (!actor) throw new Refusal("unauthenticated", "Sign in first.");
    const { workspaceId, imageId } = request.params;
    const image = await readImage({ services, actor, workspaceId: String(workspaceId) }, String(imageId));
    response.writeHead(200, { ...IMAGE_HEADERS, "content-type": `image/${image.type}`, "content-length": image.bytes });
    // A reader that leaves early is no fault.
    await pipeline(image.content, response).catch(() => {});
  });
  return routes;
}
