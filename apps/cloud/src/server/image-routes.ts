/** Takes images and attachments in, and serves them to their workspace's members and agents. */

import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { parseInput } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { checkImageSize } from "@handback/protocol/reports/images";
import express, { type Request, type Response, type Router } from "express";
import { ORIGIN_SECRET } from "../core/accounts/origin-secret.ts";
import { DOWNLOAD_PATH, openDownload } from "../core/attachments/downloads.ts";
import { checkMayAttach, sentFile, storeAttachment } from "../core/attachments/store-attachment.ts";
import type { Context } from "../core/context.ts";
import { imagePath } from "../core/links.ts";
import { requireRate } from "../core/rate-limits.ts";
import { findStored, type StoredImage } from "../core/reports/images.ts";
import { readThumbnail } from "../core/reports/thumbnails.ts";
import { openUpload, receiveUpload, UPLOAD_PATH } from "../core/reports/uploads.ts";
import type { Services } from "../core/services.ts";
import { requestPerson } from "../gateway/request-person.ts";
import { askForOriginSecret } from "./origin-secret.ts";

/** Whatever a file holds, a browser shows it as an image or saves it, and no other site embeds it. */
const FILE_HEADERS = {
  "x-content-type-options": "nosniff",
  "content-security-policy": "default-src 'none'; sandbox",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "private, max-age=3600",
  vary: `cookie, ${ORIGIN_SECRET}`,
};

const LARGEST_BODY = Math.max(LIMITS.imageBytes, LIMITS.attachmentBytes);
const readRaw = promisify(express.raw({ type: () => true, limit: LARGEST_BODY, inflate: false }));

async function readBody(request: Request, response: Response): Promise<Buffer> {
  await readRaw(request, response);
  return request.body ?? Buffer.alloc(0);
}

async function personsContext(services: Services, request: Request): Promise<Context> {
  const actor = await requestPerson(services, request);
  if (!actor) throw new Refusal("unauthenticated", "Sign in first.");
  return { services, actor, workspaceId: String(request.params.workspaceId) };
}

async function sendFile({ files }: Services, response: Response, file: StoredImage): Promise<void> {
  const content = await files.read(file);
  if (!file.type) response.attachment(file.name ?? undefined);
  const type = file.type ? `image/${file.type}` : "application/octet-stream";
  response.writeHead(200, { ...FILE_HEADERS, "content-type": type, "content-length": file.bytes });
  // A reader that leaves early is no fault.
  await pipeline(content, response).catch(() => {});
}

export function createImageRoutes(services: Services): Router {
  const routes = express.Router();
  const filePath = imagePath(":workspaceId", ":imageId");
  routes.put(`${UPLOAD_PATH}/:ticket`, async (request, response) => {
    const upload = await openUpload(services, request.params.ticket);
    checkImageSize(Number(request.headers["content-length"] ?? 0));
    response.type("text").send(`${await receiveUpload(services, upload, await readBody(request, response))}\n`);
  });
  routes.get(`${DOWNLOAD_PATH}/:ticket`, async (request, response) => {
    await sendFile(services, response, await openDownload(services, request.params.ticket));
  });
  // A browser sends another site's PUT only if the server agrees first, which this one never does.
  routes.put(filePath, async (request, response) => {
    const ctx = await personsContext(services, request);
    requireRate(services, ctx.actor, "actions");
    const sent = parseInput(sentFile, { ...request.query, id: request.params.imageId });
    const size = request.headers["content-length"];
    await checkMayAttach(ctx, sent, size === undefined ? undefined : Number(size));
    response.json(await storeAttachment(ctx, sent, await readBody(request, response)));
  });
  routes.get(filePath, async (request, response) => {
    if (askForOriginSecret(services, request, response)) return;
    const ctx = await personsContext(services, request);
    const file = await findStored(ctx, String(request.params.imageId));
    const thumbnail = "thumbnail" in request.query && (await readThumbnail(ctx, file));
    if (!thumbnail) return sendFile(services, response, file);
    response.writeHead(200, { ...FILE_HEADERS, "content-type": "image/webp", "content-length": thumbnail.length });
    response.end(thumbnail);
  });
  return routes;
}
