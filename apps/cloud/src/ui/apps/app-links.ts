/** The addresses at which a running app is offered. */
import { type AppState, isListening } from "@handback/protocol/sessions/apps";
import { needsOriginSecret } from "../../core/accounts/origin-secret.ts";

export interface AppLinks {
  /** The first is the one to open. */
  urls: string[];
  /** Why there is none on the preview host. */
  problem?: "loopback" | "shares_cookies";
}

/** A browser sends a host's cookies to every port, so no app is linked on a host whose cookie alone signs in. */
export function appLinks(
  app: { port: number; state: AppState },
  previewHost: string | undefined,
  serverUrl: string,
): AppLinks {
  if (!isListening(app.state)) return { urls: [] };
  const local = `http://localhost:${app.port}`;
  if (!previewHost || previewHost === "localhost") return { urls: [local] };
  if (previewHost === new URL(serverUrl).hostname && !needsOriginSecret(serverUrl)) {
    return { urls: [local], problem: "shares_cookies" };
  }
  if (app.state === "loopback") return { urls: [local], problem: "loopback" };
  return { urls: [`http://${previewHost}:${app.port}`, local] };
}
