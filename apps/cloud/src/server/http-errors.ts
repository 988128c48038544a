/** Turns an error into the answer of a plain HTTP route: JSON for a program, and a page for a person. */
import type { ServerResponse } from "node:http";
import { isRefusal, type RefusalCode } from "@handback/protocol/refusal";
import { signInPath } from "../core/links.ts";
import { explainFault, RETRY_SECONDS } from "../core/outage.ts";
import type { Services } from "../core/services.ts";
import { sendPlainPage, wantsPage } from "./plain-page.ts";

const STATUSES: Record<RefusalCode, number> = {
  invalid_input: 400,
  unauthenticated: 401,
  needs_code: 401,
  refused: 403,
  declined: 403,
  needs_confirmation: 403,
  not_found: 404,
  conflict: 409,
  unmerged: 409,
  mergeable: 409,
  throttled: 429,
  unavailable: 503,
};

/** Express's body parsers mark the errors that are the client's doing and fit to show. */
function isClientError(error: unknown): error is Error & { status: number } {
  return error instanceof Error && "expose" in error && error.expose === true && "status" in error;
}

function explain(services: Services, error: unknown): [status: number, message: string] {
  if (isRefusal(error)) return [STATUSES[error.code], error.message];
  if (isClientError(error)) return [error.status, error.message];
  services.log.error({ err: error }, "a request failed");
  return [503, explainFault(services)];
}

/** A person who must sign in is then led to `returnTo`, or else back to the same address. */
export function answerError(services: Services, response: ServerResponse, error: unknown, returnTo?: string): void {
  const [status, message] = explain(services, error);
  if (response.headersSent) {
    response.destroy();
    return;
  }
  // A download that failed before its first byte must not save the error as its file.
  response.removeHeader("content-disposition");
  if (status === 503) response.setHeader("retry-after", String(RETRY_SECONDS));
  if (!wantsPage(response.req)) {
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: message }));
  } else if (status === 401) {
    response.writeHead(303, { location: signInPath(returnTo ?? response.req.url ?? "/") }).end();
  } else {
    sendPlainPage(response, status, {
      title: status === 404 ? "Not found" : "That did not work",
      text: message,
      hasWayOut: true,
    });
  }
}
