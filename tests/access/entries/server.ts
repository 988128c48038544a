import { type Entries, open } from "../rules.ts";

export const server: Entries = {
  pages: {
    "/_not-found": open("/nothing"),
    "/_global-error": open("/_global-error"),
    "/icon.svg": open("/icon.svg"),
    "/apple-icon.png": open("/apple-icon.png"),
  },
  routes: {
    "GET /healthz": open("/healthz"),
    "GET /readyz": open("/readyz"),
    "GET /relay.tgz": open("/relay.tgz"),
    "POST /api/pass": open({ path: "/api/pass", method: "POST", body: new URLSearchParams({ path: "/", secret: "" }) }),
  },
};
