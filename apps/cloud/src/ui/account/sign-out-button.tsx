"use client";
import { Refusal } from "@handback/protocol/refusal";
/** Ends this sign-in, and leaves no drafts behind. */
import { LogOut } from "lucide-react";
import { signOut } from "next-auth/react";
import type { ReactNode } from "react";
import { forgetDrafts } from "../browser/draft-storage.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { Button } from "../kit/button.tsx";
import { ErrorNotice } from "../kit/notice.tsx";

/** The drafts go only once the sign-in has ended. */
export async function leave(callbackUrl = "/signin"): Promise<void> {
  const { url } = await signOut({ callbackUrl, redirect: false });
  // When next-auth fails or refuses, it gives no address, or one of its own.
  if (!url || url.includes("/api/auth/")) throw new Refusal("unavailable", "You are still signed in. Try again.");
  forgetDrafts();
  location.assign(url);
}

export function SignOutButton(): ReactNode {
  const { busy, error, run } = useAttempt();
  return (
    <>
      <ErrorNotice error={error} />
      <Button icon={<LogOut />} busy={busy} onClick={() => run(leave)}>
        Sign out
      </Button>
    </>
  );
}
