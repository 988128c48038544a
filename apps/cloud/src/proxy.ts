/** Gives every page a Content Security Policy with a nonce of its own, which Next puts on its scripts. */
import { type NextRequest, NextResponse } from "next/server";
import { PATH_HEADER } from "./app/_server/path-header.ts";

function policy(nonce: string): string {
  // React's development build rebuilds server stack traces with eval.
  const development = process.env.NODE_ENV === "development" ? " 'unsafe-eval'" : "";
  return [
    "default-src 'none'",
    `script-src 'nonce-${nonce}' 'strict-dynamic'${development}`,
    // xterm.js colours its cells with inline styles and takes no nonce. A style can load nothing from elsewhere.
    "style-src 'self' 'unsafe-inline'",
    // A page that has to send the origin secret fetches its images itself.
    "img-src 'self' blob:",
    "font-src 'self'",
    // Chromium can report a blob's address under this rule, for no known cause. Such an address stays in the browser.
    "connect-src 'self' blob:",
    "manifest-src 'self'",
    "worker-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}

export function proxy(request: NextRequest): NextResponse {
  const contentPolicy = policy(btoa(crypto.randomUUID()));
  const headers = new Headers(request.headers);
  headers.set("Content-Security-Policy", contentPolicy);
  headers.set(PATH_HEADER, request.nextUrl.pathname + request.nextUrl.search);
  const response = NextResponse.next({ request: { headers } });
  response.headers.set("Content-Security-Policy", contentPolicy);
  return response;
}

export const config = { matcher: "/((?!_next/static/).*)" };
