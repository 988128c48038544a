/** Sends a workspace's archive to a signed-in person, and takes one in. */
import { pipeline } from "node:stream/promises";
import { parseInput } from "@handback/protocol/input";
import { Refusal } from "@handback/protocol/refusal";
import express, { type Request, type Response, type Router } from "express";
import type { AccountContext } from "../core/context.ts";
import { requestId } from "../core/ids.ts";
import { exportPath, IMPORT_PATH, workspaceSettingsPath } from "../core/links.ts";
import type { Services } from "../core/services.ts";
import { exportWorkspace } from "../core/transfer/export-workspace.ts";
import { checkArchiveSize, importChoice, importWorkspace } from "../core/transfer/import-workspace.ts";
import { listAwaitedAssignees } from "../core/workspaces/awaited-assignees.ts";
import { requestPerson } from "../gateway/request-person.ts";
import { answerError } from "./http-errors.ts";
import { isFromElsewhere } from "./origin-secret.ts";

/** A reader that takes nothing for this long loses its place. */
const STALL_MILLISECONDS = 60_000;

/** A link sends no `Origin`, so for a download the browser's word on where it came from counts. */
function isFromOwnPage({ config }: Services, request: Request): boolean {
  const { method, headers } = request;
  if (method === "POST" || headers.origin) return headers.origin === config.url;
  return !isFromElsewhere(request);
}

async function contextOf(services: Services, request: Request): Promise<AccountContext> {
  if (!isFromOwnPage(services, request)) throw new Refusal("refused", "Do this from Handback's own Settings.");
  const actor = await requestPerson(services, request);
  if (!actor) throw new Refusal("unauthenticated", "Sign in first.");
  return { services, actor };
}

function fileName(workspaceName: string, now: Date): string {
  const words = workspaceName.toLowerCase().match(/[\p{Letter}\p{Number}]+/gu) ?? [];
  return `${["handback", ...words, now.toISOString().slice(0, 10)].join("-")}.tgz`;
}

async function sendArchive(
  services: Services,
  workspaceId: string,
  request: Request,
  response: Response,
): Promise<void> {
  const ctx = { ...(await contextOf(services, request)), workspaceId };
  await exportWorkspace(ctx, (archive, name) => {
    response.attachment(fileName(name, services.now())).type("application/gzip");
    response.set({ "cache-control": "no-store", "x-content-type-options": "nosniff" });
    return pipeline(archive, response.setTimeout(STALL_MILLISECONDS));
  });
}

export function createTransferRoutes(services: Services): Router {
  const routes = express.Router();
  routes.get(exportPath(":workspaceId"), (request, response) => {
    const workspaceId = String(request.params.workspaceId);
    // After signing in, a download would leave the sign-in form on the screen. So they return to the page with the button.
    return sendArchive(services, workspaceId, request, response).catch((error) =>
      answerError(services, response, error, workspaceSettingsPath(workspaceId)),
    );
  });
  routes.post(IMPORT_PATH, async (request, response) => {
    const ctx = { ...(await contextOf(services, request)), requestId: parseInput(requestId, request.query.request) };
    checkArchiveSize(services, Number(request.headers["content-length"] ?? 0));
    const workspaceId = await importWorkspace(ctx, parseInput(importChoice, request.query), request);
    response.json({ workspaceId, unmatched: await listAwaitedAssignees({ ...ctx, workspaceId }) });
  });
  return routes;
}
