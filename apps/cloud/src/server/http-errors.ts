/** Turns an error into the answer of a plain HTTP route. */
import type { ServerResponse } from "node:http";
import { isRefusal, type RefusalCode } from "@handback/protocol/refusal";
import { explainFault, RETRY_SECONDS } from "../core/outage.ts";
import type { Services } from "../core/services.ts";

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

export function answerError(services: Services, response: ServerResponse, error: unknown): void {
  const [status, message] = explain(services, error);
  const headers = {
    "content-type": "application/json",
    ...(status === 503 && { "retry-after": String(RETRY_SECONDS) }),
  };
  if (response.headersSent) response.destroy();
  else response.writeHead(status, headers).end(JSON.stringify({ error: message }));
}
