/** Accepting a passkey: the one moment at which this computer takes the server's word for one, held to a fingerprint. */
import { passkeyFingerprint } from "@handback/protocol/commands/signatures";
import { isSafeAddress } from "@handback/protocol/link/pairing";
import { Refusal } from "@handback/protocol/refusal";
import type { PasskeyIdentity } from "@handback/protocol/trust/passkeys";
import { paragraphs } from "@handback/protocol/wording";
import { acceptPasskey } from "../store/pairing.ts";
import { commandLine, paths, table } from "./context.ts";

function describe(passkey: PasskeyIdentity): string {
  return table([
    ["Passkey", passkey.name],
    ["Fingerprint", passkeyFingerprint(passkey)],
    ["Used at", passkey.origin],
  ]);
}

/** Returns what to tell the user. The start of a fingerprint is not enough, since a server could make a key to fit it. */
export async function acceptOfferedPasskey(passkey: PasskeyIdentity, typed: string): Promise<string> {
  const url = URL.parse(passkey.origin);
  if (!url || !isSafeAddress(url) || url.origin !== passkey.origin || url.hostname !== passkey.relyingParty) {
    throw new Refusal("refused", "The server offers that passkey for an address that it cannot be used at.");
  }
  const fingerprint = passkeyFingerprint(passkey);
  if (typed.trim().toLowerCase() !== fingerprint) {
    const ask = "Compare this with the fingerprint that the dashboard showed when you added it. If they are the same:";
    const line = `  ${commandLine(`keys accept ${fingerprint}`)}`;
    throw new Refusal(
      "invalid_input",
      paragraphs("A passkey is accepted only by its whole fingerprint.", describe(passkey), `${ask}\n${line}`),
    );
  }
  await acceptPasskey(paths, passkey);
  return paragraphs(describe(passkey), "This passkey now counts on this computer.");
}
