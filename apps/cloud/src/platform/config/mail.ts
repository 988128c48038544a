/** Where mail goes, read from SMTP_URL and SMTP_FROM. */
import { isLoopback } from "@handback/protocol/link/pairing";

const PORTS = { "smtp:": 587, "smtps:": 465 };
const SHAPE =
  "SMTP_URL must look like smtp://USER:PASSWORD@HOST:PORT or smtps://…, with any / ? # % or @ in the password percent-encoded. Only smtp:// takes an option: ?tls=off or ?tls=required.";

export interface MailSettings {
  host: string;
  port: number;
  /** From the first byte, after a STARTTLS that must succeed, or never. */
  tls: "implicit" | "required" | "off";
  login?: { user: string; pass: string };
  from: { name: string; address: string };
}

/** Leaves out what mail programs read as a comment, a group or a second recipient, so mail goes only where it seems to. */
export function isMailable(address: string): boolean {
  return /^[\p{L}\p{M}\p{N}.!#$%&'*+/=?^_`{|}~-]+@[\p{L}\p{M}\p{N}.-]+$/u.test(address);
}

function parseTls(url: URL): MailSettings["tls"] {
  if (url.protocol === "smtps:" && !url.search) return "implicit";
  if (url.protocol !== "smtp:") throw new Error(SHAPE);
  const option = url.search.toLowerCase();
  if (option === "?tls=off") return "off";
  if (option === "?tls=required") return "required";
  if (option) throw new Error(SHAPE);
  return isLoopback(url) ? "off" : "required";
}

function parseLogin({ username, password }: URL): MailSettings["login"] {
  try {
    return username ? { user: decodeURIComponent(username), pass: decodeURIComponent(password) } : undefined;
  } catch {
    throw new Error(SHAPE);
  }
}

function parseSender(value: string): MailSettings["from"] {
  const [, name = "", address = value] = /^([^<>\r\n]*)<([^<>]*)>$/.exec(value) ?? [];
  if (!isMailable(address)) throw new Error("SMTP_FROM must look like Handback <handback@example.com>.");
  return { name: name.trim().replace(/^"(.*)"$/, "$1") || "Handback", address };
}

export function parseMailSettings(
  read: (name: string) => string | undefined,
  serverUrl: string,
): MailSettings | undefined {
  const value = read("SMTP_URL");
  if (value === undefined) return undefined;
  const url = URL.parse(value);
  if (!url?.hostname || url.hash || url.pathname.length > 1) throw new Error(SHAPE);
  url.hostname = url.hostname.toLowerCase();
  const from = read("SMTP_FROM");
  return {
    tls: parseTls(url),
    host: url.hostname.replace(/^\[(.*)\]$/, "$1"),
    port: Number(url.port) || PORTS[url.protocol as keyof typeof PORTS],
    login: parseLogin(url),
    from: from ? parseSender(from) : { name: "Handback", address: `handback@${new URL(serverUrl).hostname}` },
  };
}
