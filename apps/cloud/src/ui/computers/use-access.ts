/** What a computer would take from this browser. */
import type { decide, Power } from "@handback/protocol/trust/decide";
import { useEffect, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useAuthenticators, useLinkedKeys, usePasskeys, useUserId } from "../browser/account.tsx";
import { ensureBrowserKey } from "../browser/browser-key.ts";
import { type Access, expectAccess } from "./access.ts";

/** Undefined until the browser's key has been read, or if there is no computer. */
export function useAccess(computer: ComputerView | undefined, power: Power, rule?: typeof decide): Access | undefined {
  const userId = useUserId();
  const authenticators = useAuthenticators();
  const passkeys = usePasskeys();
  const linkedKeys = useLinkedKeys();
  const [publicKey, setPublicKey] = useState<string>();
  useEffect(() => void ensureBrowserKey(userId).then(setPublicKey), [userId]);
  if (!computer || publicKey === undefined) return undefined;
  const known = computer.description?.linkedBrowsers ?? [];
  const isLinked = known.includes(publicKey);
  const linksCount = computer.description?.trust.twoFactor !== "passkey";
  const hasLostKey = linksCount && !isLinked && linkedKeys.some((key) => known.includes(key));
  return { ...expectAccess(computer.description, power, { isLinked, authenticators, passkeys }, rule), hasLostKey };
}
