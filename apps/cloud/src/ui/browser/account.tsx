"use client";
/** Who is signed in, and the cloud's time as it goes by, for every component under it. */
import type { AuthenticatorIdentity } from "@handback/protocol/commands/order";
import { createContext, type ReactNode, use, useEffect, useLayoutEffect, useState } from "react";
import { cloudTime, setCloudTime } from "./cloud-clock.ts";
import { inheritDrafts } from "./draft-storage.ts";
import { type FreshCode, noteFreshCode } from "./fresh-code.ts";

/** Often enough for "2m ago", and for noticing an agent that is late to check in. */
const TICK_MILLISECONDS = 5000;

const UserId = createContext("");
const Authenticators = createContext<readonly AuthenticatorIdentity[]>([]);
const Passkeys = createContext<readonly UsablePasskey[]>([]);
const LinkedKeys = createContext<readonly string[]>([]);
const Now = createContext(0);

/** One of the account's, that works at this address. */
export interface UsablePasskey {
  credentialId: string;
  fingerprint: string;
  name: string;
}

interface AccountProviderProps {
  userId: string;
  /** The cloud's time when it rendered the page. */
  renderedAt: number;
  authenticators: AuthenticatorIdentity[];
  passkeys: UsablePasskey[];
  linkedKeys: string[];
  freshCode: FreshCode | null;
  children: ReactNode;
}

/** Going back shows a page as it was rendered earlier, and its time must not turn the clock back. */
let latestRender = 0;

export function AccountProvider({
  userId,
  renderedAt,
  authenticators,
  passkeys,
  linkedKeys,
  freshCode,
  children,
}: AccountProviderProps): ReactNode {
  const [ticked, setTicked] = useState(renderedAt);
  useLayoutEffect(() => {
    if (renderedAt <= latestRender) return;
    latestRender = renderedAt;
    setCloudTime(renderedAt);
  }, [renderedAt]);
  useEffect(inheritDrafts, []);
  useLayoutEffect(() => noteFreshCode(freshCode), [freshCode]);
  useEffect(() => {
    const timer = setInterval(() => setTicked(cloudTime()), TICK_MILLISECONDS);
    return () => clearInterval(timer);
  }, []);

  return (
    <UserId value={userId}>
      <Authenticators value={authenticators}>
        <Passkeys value={passkeys}>
          <LinkedKeys value={linkedKeys}>
            <Now value={Math.max(ticked, renderedAt)}>{children}</Now>
          </LinkedKeys>
        </Passkeys>
      </Authenticators>
    </UserId>
  );
}

export function useUserId(): string {
  return use(UserId);
}

export function useAuthenticators(): readonly AuthenticatorIdentity[] {
  return use(Authenticators);
}

export function usePasskeys(): readonly UsablePasskey[] {
  return use(Passkeys);
}

/** The public keys that this browser has linked to any computer, whether or not it still holds them. */
export function useLinkedKeys(): readonly string[] {
  return use(LinkedKeys);
}

export function useNow(): number {
  return use(Now);
}

/** Whether whoever is signed in has a password, for every form that would ask for it. */
const HasPasswordContext = createContext(true);

export function HasPassword({ value, children }: { value: boolean; children: ReactNode }): ReactNode {
  return <HasPasswordContext value={value}>{children}</HasPasswordContext>;
}

export function useHasPassword(): boolean {
  return use(HasPasswordContext);
}

/** The server says so, because a page is first rendered where there is no `location`. */
export const NeedsOriginSecret = createContext(false);
