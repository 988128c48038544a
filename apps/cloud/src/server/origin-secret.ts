/** Finds the origin secret in each request, and gets it from a browser that loads a whole page. */
import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { parseInput } from "@handback/protocol/input";
import { parse as parseCookies } from "cookie";
import express, { type Router } from "express";
import { z } from "zod";
import { signInCookie } from "../core/accounts/cookie.ts";
import {
  LEFT_AT,
  needsOriginSecret,
  ORIGIN_SECRET,
  PASS_PATH,
  splitPass,
  withPass,
} from "../core/accounts/origin-secret.ts";
import { defineSeal } from "../core/sealed.ts";
import type { Services } from "../core/services.ts";

/** A pass only has to outlast one redirect. */
const PASS_MILLISECONDS = 30_000;

/** An address may be copied or logged, so a pass holds the secret sealed, for a GET of that one address. */
const PASS = defineSeal<string>("page pass", PASS_MILLISECONDS);

const givenSecret = z.uuid();
const passRequest = z.object({ path: z.string().startsWith("/"), secret: z.string() });

const withoutSecret = new WeakSet<IncomingMessage>();

/** The browser's own word that a page of another origin began the request. */
export function isFromElsewhere({ headers }: IncomingMessage): boolean {
  return ["cross-site", "same-site"].includes(String(headers["sec-fetch-site"]));
}

/** The path and query, encoded alike however a browser wrote them. */
function normalise({ config }: Services, path: string): string {
  const url = URL.parse(config.url + path);
  return url ? url.pathname + url.search : "/";
}

/** Also removes the pass from the request's address. A pass in another origin's link is not this browser's. */
function takePass(services: Services, request: IncomingMessage): string | null {
  const { path, pass } = splitPass(request.url ?? "");
  request.url = path;
  if (!pass || request.method !== "GET" || isFromElsewhere(request)) return null;
  return PASS.open(services, normalise(services, path), pass);
}

/** The reader leaves the secret in the request's header, however it came. */
export function createOriginSecretReader(services: Services): (request: IncomingMessage) => void {
  if (!needsOriginSecret(services.config.url)) return ({ headers }) => delete headers[ORIGIN_SECRET];
  return (request) => {
    const { headers } = request;
    const given = takePass(services, request) ?? headers[ORIGIN_SECRET] ?? headers["sec-websocket-protocol"];
    const secret = given && givenSecret.safeParse(given).data;
    if (!secret) withoutSecret.add(request);
    // A script's cookie is its whole token. A browser must never get or use such a cookie, so it is given a secret that nobody knows.
    headers[ORIGIN_SECRET] = secret || (headers["sec-fetch-site"] ? randomUUID() : "");
  };
}

/** The form is sent before the page has loaded, so the page leaves no entry in the history. Redirects keep the fragment. */
function passPage(nonce: string): string {
  return `<!doctype html>
<html lang="en">
<meta name="color-scheme" content="light dark">
<title>Handback</title>
<noscript>Handback needs JavaScript.</noscript>
<form method="post"><input type="hidden" name="path"><input type="hidden" name="secret"></form>
<script nonce="${nonce}">
const [form] = document.forms;
form.action = "${PASS_PATH}" + location.hash;
form.path.value = location.pathname + location.search;
try {
  form.secret.value = localStorage.getItem("${ORIGIN_SECRET}");
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") sessionStorage.removeItem("${LEFT_AT}");
} finally {
  form.submit();
}
</script>`;
}

/** Answers a whole-page load that has come without the secret that its cookies need, and says whether it did. */
export function askForOriginSecret(services: Services, request: IncomingMessage, response: ServerResponse): boolean {
  const { method, headers } = request;
  if (!withoutSecret.has(request) || method !== "GET" || !headers.accept?.includes("text/html")) return false;
  const cookies = parseCookies(headers.cookie ?? "");
  if (!["sign-in", "flow"].some((purpose) => cookies[signInCookie(services.config.url, purpose).name])) return false;
  const nonce = btoa(randomUUID());
  response.writeHead(200, {
    "cache-control": "no-store",
    "content-security-policy": `default-src 'none'; script-src 'nonce-${nonce}'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`,
    "content-type": "text/html; charset=utf-8",
    "cross-origin-opener-policy": "same-origin",
    "referrer-policy": "same-origin",
  });
  response.end(passPage(nonce));
  return true;
}

export function createPassRoute(services: Services): Router {
  return express.Router().post(PASS_PATH, express.urlencoded(), (request, response) => {
    const asked = parseInput(passRequest, request.body);
    const path = normalise(services, splitPass(asked.path).path);
    // A browser that has lost its secret gets a pass all the same, arrives signed out, and is not asked again.
    const secret = givenSecret.safeParse(asked.secret).data ?? randomUUID();
    const location = services.config.url + withPass(path, PASS.close(services, path, secret));
    response.writeHead(303, { location, "cache-control": "no-store" }).end();
  });
}
