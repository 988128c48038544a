/** `handback keys` and `open`: the browsers, authenticators and passkeys that count on this computer. */

import { pathToFileURL } from "node:url";
import type { AuthenticatorIdentity } from "@handback/protocol/commands/order";
import { fingerprint, passkeyFingerprint } from "@handback/protocol/commands/signatures";
import { isSafeAddress } from "@handback/protocol/link/pairing";
import { Refusal } from "@handback/protocol/refusal";
import type { PasskeyIdentity } from "@handback/protocol/trust/passkeys";
import { paragraphs } from "@handback/protocol/wording";
import openInBrowser from "open";
import { CloudClock } from "../link/cloud-clock.ts";
import { LinkedBrowsers, OFFER_MINUTES } from "../policy/linked-browsers.ts";
import { messageOf } from "../printable.ts";
import {
  acceptAuthenticator,
  acceptedPasskeys,
  acceptPasskey,
  removeAuthenticator,
  removePasskey,
  requirePairing,
} from "../store/pairing.ts";
import { parseSetting, Settings } from "../store/settings.ts";
import { lockoutWarning } from "./config.ts";
import { commandLine, type JsonOption, paths, pick, show, table, warn } from "./context.ts";
import { callServer, ifRelayRuns, refreshRelay, withRelay } from "./relay-client.ts";

/** Two groups of a fingerprint. */
const SHOWN_CHARACTERS = 9;

interface Key {
  /** The fingerprint. */
  id: string;
  kind: "browser" | "authenticator" | "passkey";
  name: string;
  accepted: boolean;
  /** A browser's public key, how the server knows an authenticator, or a passkey's credential. */
  key: string;
  passkey?: PasskeyIdentity;
}

function authenticatorKey({ id, name }: AuthenticatorIdentity, accepted: boolean): Key {
  return { id: fingerprint(id), kind: "authenticator", name, accepted, key: id };
}

function passkeyKey(passkey: PasskeyIdentity, accepted: boolean): Key {
  const { name, credentialId } = passkey;
  return { id: passkeyFingerprint(passkey), kind: "passkey", name, accepted, key: credentialId, passkey };
}

function openBrowsers(): LinkedBrowsers {
  const clock = new CloudClock(paths);
  return new LinkedBrowsers(paths, () => clock.now());
}

function acceptedKeys(): Key[] {
  const { computerId, authenticators } = requirePairing(paths);
  const browsers = openBrowsers().list(computerId);
  return [
    ...acceptedPasskeys(paths).map((passkey) => passkeyKey(passkey, true)),
    ...authenticators.map((authenticator) => authenticatorKey(authenticator, true)),
    ...browsers.map(
      ({ publicKey, label }): Key => ({
        id: fingerprint(publicKey),
        kind: "browser",
        name: label,
        accepted: true,
        key: publicKey,
      }),
    ),
  ];
}

async function accountKeys(): Promise<Key[]> {
  const passkeys = await callServer("list_passkeys", {});
  const authenticators = await callServer("list_authenticators", {});
  return [
    ...passkeys.map((passkey) => passkeyKey(passkey, false)),
    ...authenticators.map((authenticator) => authenticatorKey(authenticator, false)),
  ];
}

export async function listKeys(options: JsonOption): Promise<void> {
  const accepted = acceptedKeys();
  const onAccount = await accountKeys().catch((error: unknown) => {
    warn(`Only what is accepted here is listed. ${messageOf(error)}`);
    return undefined;
  });
  const others = onAccount?.filter(({ id }) => !accepted.some((key) => key.id === id)) ?? [];
  const stateOf = ({ id, kind, accepted: isAccepted }: Key): string => {
    if (kind === "browser") return "linked";
    if (!isAccepted) return "not accepted";
    return onAccount?.some((key) => key.id === id) === false ? "accepted, no longer on the account" : "accepted";
  };
  const keys = [...accepted, ...others];
  const rows = keys.map((key) => [
    key.passkey ? key.id : key.id.slice(0, SHOWN_CHARACTERS),
    key.passkey ? `passkey at ${key.passkey.origin}` : key.kind,
    key.name,
    stateOf(key),
  ]);
  const none = `No browser is linked and no authenticator or passkey is accepted. To link a browser: ${commandLine("open")}`;
  const mend = `Accept only what you added yourself. A passkey's ID must be the fingerprint that the dashboard shows:\n  ${commandLine("keys accept ID")}`;
  show(
    options,
    keys.map(({ key: _key, passkey, ...shown }) => ({ ...shown, origin: passkey?.origin })),
    paragraphs(rows.length > 0 ? table([["ID", "KIND", "NAME", "STATE"], ...rows]) : none, others.length > 0 && mend),
  );
}

export async function acceptKey(typed: string, { twoFactor }: { twoFactor?: string }): Promise<void> {
  const setting = twoFactor === undefined ? undefined : parseSetting("two-factor", twoFactor);
  const { key, name, passkey } = pick(await accountKeys(), typed, "passkey or authenticator", "keys");
  let accepted = `Codes from "${name}" now count on this computer.`;
  if (passkey) accepted = await acceptOfferedPasskey(passkey, typed);
  else await acceptAuthenticator(paths, { id: key, name });
  const settings = new Settings(paths);
  if (setting) await settings.change(setting);
  await refreshRelay();
  show({}, null, paragraphs(accepted, setting && `two-factor is now ${settings.trust().twoFactor}.`, lockoutWarning()));
}

export async function removeKey(typed: string): Promise<void> {
  const { kind, key, name } = pick(acceptedKeys(), typed, "accepted key", "keys");
  if (kind === "passkey") await removePasskey(paths, key);
  else if (kind === "authenticator") await removeAuthenticator(paths, key);
  // A running relay is the only writer of the browsers' file.
  else if ((await ifRelayRuns((relay) => relay.call("unlinkBrowser", { publicKey: key }))) === null) {
    openBrowsers().unlink(key);
  }
  await refreshRelay();
  show({}, null, paragraphs(`The ${kind} "${name}" no longer counts on this computer.`, lockoutWarning()));
}

function describePasskey(passkey: PasskeyIdentity): string {
  return table([
    ["Passkey", passkey.name],
    ["Fingerprint", passkeyFingerprint(passkey)],
    ["Used at", passkey.origin],
  ]);
}

/**
 * The passkey comes from the server, so the user must type its whole fingerprint: a server could make a key that fits
 * only the start. Returns what to tell the user.
 */
async function acceptOfferedPasskey(passkey: PasskeyIdentity, typed: string): Promise<string> {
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
      paragraphs("A passkey is accepted only by its whole fingerprint.", describePasskey(passkey), `${ask}\n${line}`),
    );
  }
  await acceptPasskey(paths, passkey);
  return paragraphs(describePasskey(passkey), "This passkey now counts on this computer.");
}

/** Opens the dashboard in a browser, and links that browser to this computer. */
export async function open(options: JsonOption & { browser: boolean }): Promise<void> {
  requirePairing(paths);
  const { url, page } = await withRelay((relay) => relay.call("offerLink", null));
  const lead = options.browser ? "If the dashboard does not open, go to this address" : "Open this address";
  show(options, { url }, `${lead}. It links one browser, within ${OFFER_MINUTES} minutes:\n${url}`);
  if (!options.browser) return;
  await openInBrowser(pathToFileURL(page).href).catch((error: unknown) => {
    warn(`No browser could be opened: ${messageOf(error)}`);
  });
}
