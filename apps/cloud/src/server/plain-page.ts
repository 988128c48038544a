/** A page of a few words, for a browser that the dashboard does not answer. */
import type { IncomingMessage, ServerResponse } from "node:http";

/** Whether a person opened this address in a browser. A script's or an image's request does not ask for HTML. */
export function wantsPage({ method, headers }: IncomingMessage): boolean {
  return method === "GET" && Boolean(headers.accept?.includes("text/html"));
}

function asHtml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

interface Words {
  title: string;
  heading?: string;
  text: string;
  hasWayOut?: boolean;
}

export function sendPlainPage(response: ServerResponse, status: number, words: Words): void {
  const { title, heading = title, text, hasWayOut } = words;
  response.writeHead(status, {
    "cache-control": "no-store",
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    "content-type": "text/html; charset=utf-8",
  });
  response.end(`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${asHtml(title)} · Handback</title>
<body style="display:grid;place-items:center;min-height:90vh;margin:0 1.5rem;font:0.875rem/1.5 system-ui;text-align:center">
<main>
<h1 style="font-size:1rem">${asHtml(heading)}</h1>
<p>${asHtml(text)}</p>
${hasWayOut ? '<p><a href="/">Go to the Inbox</a></p>' : ""}
</main>`);
}
