/** The browsers that count as the owner here, and the single-use secrets by which one becomes so. */
import { randomBytes, randomUUID, timingSafeEqual } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ActionOf } from "@handback/protocol/commands/actions";
import { type LinkOffer, linkProof, linkUrl } from "@handback/protocol/commands/linking";
import { z } from "zod";
import type { Paths } from "../store/paths.ts";
import { makePrivateFolder, PRIVATE_FILE } from "../store/private-files.ts";
import { StoredFile } from "../store/stored-file.ts";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
/** Time enough to sign in on the way. */
export const OFFER_MINUTES = 5;
const UNUSED_MILLISECONDS = 30 * DAY;
/** Use is recorded this coarsely, so that most commands write nothing. */
const USE_PRECISION_MILLISECONDS = 60 * MINUTE;
/** Beyond this many, the one unused for longest is dropped. */
const MOST_BROWSERS = 100;
const SECRET_BYTES = 32;

const browser = z.object({ computerId: z.uuid(), publicKey: z.string(), label: z.string(), usedAt: z.int() });
type Browser = z.output<typeof browser>;

export interface Offer {
  url: string;
  /** A private page that leads to the address. A browser is given this, since anyone can read its arguments. */
  page: string;
}

export class LinkedBrowsers {
  private readonly file: StoredFile<Browser[]>;
  private readonly offers = new Map<string, { page: string; expiresAt: number }>();

  constructor(
    private readonly paths: Paths,
    private readonly serverTime: () => number,
  ) {
    this.file = new StoredFile(paths.browsers, { version: 1, schema: z.array(browser) });
    this.file.read();
  }

  keys(computerId: string): string[] {
    return this.list(computerId).map(({ publicKey }) => publicKey);
  }

  unlink(publicKey: string): void {
    this.file.write(this.file.read()?.filter((linked) => linked.publicKey !== publicKey) ?? []);
  }

  /** Whether this key is linked. If so, it counts as used now. */
  use(computerId: string, publicKey: string): boolean {
    const found = this.list(computerId).find((linked) => linked.publicKey === publicKey);
    if (found && Math.abs(this.now() - found.usedAt) > USE_PRECISION_MILLISECONDS) this.keep(found);
    return found !== undefined;
  }

  offer({ url: origin, computerId, identity }: Omit<LinkOffer, "secret"> & { url: string }): Offer {
    const secret = randomBytes(SECRET_BYTES).toString("base64url");
    const url = linkUrl(origin, { computerId, secret, identity });
    const page = join(this.paths.links, `${randomUUID()}.html`);
    const redirect = `<meta http-equiv="refresh" content="0;url=${url.replace(/[&"]/g, (mark) => `&#${mark.charCodeAt(0)};`)}">`;
    makePrivateFolder(this.paths.links);
    writeFileSync(page, `<!doctype html><title>Handback</title>${redirect}`, { mode: PRIVATE_FILE });
    this.offers.set(secret, { page, expiresAt: Date.now() + OFFER_MINUTES * MINUTE });
    setTimeout(() => this.withdraw(secret), OFFER_MINUTES * MINUTE).unref();
    return { url, page };
  }

  /** False if the proof fits no secret that is on offer. */
  async link(
    computerId: string,
    { publicKey, proof, label, replaces = [] }: ActionOf<"link_browser">,
  ): Promise<boolean> {
    const given = Buffer.from(proof, "base64url");
    for (const [secret, { expiresAt }] of this.offers) {
      const expected = Buffer.from(await linkProof(secret, publicKey));
      const fits = given.length === expected.length && timingSafeEqual(given, expected);
      // Timers stand still while a computer sleeps, so the date is checked too.
      if (fits && this.withdraw(secret) && Date.now() < expiresAt) {
        this.keep({ computerId, publicKey, label }, replaces);
        return true;
      }
    }
    return false;
  }

  /** A server whose clock is ahead neither unlinks every browser, nor keeps one linked for years. */
  private now(): number {
    return Math.min(this.serverTime(), Date.now());
  }

  private withdraw(secret: string): boolean {
    const offer = this.offers.get(secret);
    if (offer) rmSync(offer.page, { force: true });
    return this.offers.delete(secret);
  }

  list(computerId: string): Browser[] {
    const isCurrent = (linked: Browser): boolean =>
      linked.computerId === computerId && this.now() - linked.usedAt < UNUSED_MILLISECONDS;
    return this.file.read()?.filter(isCurrent) ?? [];
  }

  private keep(used: Omit<Browser, "usedAt">, replaced: string[] = []): void {
    const dropped = [used.publicKey, ...replaced];
    const others = this.list(used.computerId).filter(({ publicKey }) => !dropped.includes(publicKey));
    this.file.write([...others, { ...used, usedAt: this.now() }].slice(-MOST_BROWSERS));
  }
}
