/** `handback config`: reads and changes this computer's settings. */
import { paragraphs } from "@handback/protocol/wording";
import { acceptedPasskeys } from "../store/pairing.ts";
import { parseSetting, Settings, type SettingValue } from "../store/settings.ts";
import { commandLine, type JsonOption, paths, show, table } from "./context.ts";
import { refreshRelay } from "./relay-client.ts";

export function asText(value: SettingValue): string {
  return Array.isArray(value) ? JSON.stringify(value) : String(value);
}

/** For when the computer wants a passkey and knows none. */
export function lockoutWarning(): string | false {
  return (
    new Settings(paths).trust().twoFactor === "passkey" &&
    acceptedPasskeys(paths).length === 0 &&
    `No passkey is accepted here, so no browser can start, steer or view anything. To accept one:\n  ${commandLine("keys")}\n` +
      `To take codes and linked browsers instead:\n  ${commandLine("config set two-factor code")}`
  );
}

export function listSettings(options: JsonOption): void {
  const values = new Settings(paths).list();
  show(options, values, table(Object.entries(values).map(([key, value]) => [key, asText(value)])));
}

export function getSetting(key: string, options: JsonOption): void {
  const value = new Settings(paths).get(key);
  show(options, value, asText(value));
}

export async function setSetting(key: string, typed: string): Promise<void> {
  const settings = new Settings(paths);
  await settings.change(parseSetting(key, typed));
  await refreshRelay();
  show(
    {},
    null,
    paragraphs(`${key} is now ${asText(settings.get(key)) || "empty"}.`, key === "two-factor" && lockoutWarning()),
  );
}
