/** The keys that may view terminals and diffs for a while, because a code or a touch came with them. */
import { VIEWING_MILLISECONDS } from "@handback/protocol/commands/actions";
import { decide } from "@handback/protocol/trust/decide";
import { z } from "zod";
import { acceptedFingerprints, isAccepted, pairingFile } from "../store/pairing.ts";
import type { Paths } from "../store/paths.ts";
import type { Settings } from "../store/settings.ts";
import { StoredFile } from "../store/stored-file.ts";

/** More codes and touches than one person gives in that time. */
const MOST_PASSES = 500;

/** A pass that has more than this left was dated while a clock was ahead. */
const MISDATED_MILLISECONDS = VIEWING_MILLISECONDS + 60 * 60_000;

const term = z.object({
  computerId: z.uuid(),
  expiresAt: z.int(),
  /** By this computer's own clock, since the server can hold its time still at any point that is ahead of that. */
  expiresHereAt: z.int().optional(),
});
const byCode = z.object({ browserKey: z.string(), authenticator: z.string() });
/** The key is one that the touched order named. A browser's lasting key gets nothing from a touch. */
const byTouch = z.object({ viewingKey: z.string(), passkey: z.string() });
const pass = z.union([term.extend(byCode.shape), term.extend(byTouch.shape)]);
type Pass = z.output<typeof pass>;

function isCurrentHere({ expiresAt, expiresHereAt = expiresAt }: Pass): boolean {
  const left = expiresHereAt - Date.now();
  return left > 0 && left < MISDATED_MILLISECONDS;
}

export class ViewingPasses {
  private readonly file: StoredFile<Pass[]>;

  constructor(
    private readonly parts: { paths: Paths; settings: Pick<Settings, "trust"> },
    private readonly now: () => number,
  ) {
    this.file = new StoredFile(parts.paths.viewers, { version: 1, schema: z.array(pass) });
  }

  /** `since` is when the code or the touch was given. */
  grant(computerId: string, holder: z.output<typeof byCode | typeof byTouch>, since: number): void {
    const isReplaced = (held: Pass): boolean =>
      "browserKey" in held && "browserKey" in holder && held.browserKey === holder.browserKey;
    const expiresAt = since + VIEWING_MILLISECONDS;
    const granted = { ...holder, computerId, expiresAt, expiresHereAt: expiresAt - this.now() + Date.now() };
    this.file.write([...this.valid().filter((held) => !isReplaced(held)), granted].slice(-MOST_PASSES));
  }

  /** The authenticator whose code lets this browser view. */
  authenticatorFor(browserKey: string | null): string | undefined {
    return this.valid()
      .filter((held) => "browserKey" in held)
      .find((held) => held.browserKey === browserKey)?.authenticator;
  }

  /** The passkey whose touch lets this key view. */
  passkeyFor(viewingKey: string | null): string | undefined {
    return this.valid()
      .filter((held) => "viewingKey" in held)
      .find((held) => held.viewingKey === viewingKey)?.passkey;
  }

  /** Forgets those that no longer count, so that undoing a change does not bring them back. */
  review(): void {
    const valid = this.valid();
    if (valid.length !== (this.file.read() ?? []).length) this.file.write(valid);
  }

  private valid(): Pass[] {
    const { paths, settings } = this.parts;
    const computerId = pairingFile(paths).read()?.computerId;
    const passkeys = acceptedFingerprints(paths);
    const isValid = (held: Pass): boolean =>
      held.computerId === computerId &&
      this.now() < held.expiresAt &&
      isCurrentHere(held) &&
      ("passkey" in held
        ? passkeys.includes(held.passkey)
        : isAccepted(paths, held.authenticator) && decide("view", "code", settings.trust()).verdict === "run");
    return this.file.read()?.filter(isValid) ?? [];
  }
}
