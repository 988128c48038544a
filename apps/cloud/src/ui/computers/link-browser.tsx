"use client";
/** Takes up the offer in a link from `handback open`: makes this browser's key and proves the secret. */
import { toBase64Url } from "@handback/protocol/bytes";
import { type LinkOffer, linkProof, readLinkOffer } from "@handback/protocol/commands/linking";
import { Refusal } from "@handback/protocol/refusal";
import { useRouter } from "next/navigation";
import { type ReactNode, useCallback, useEffect, useRef } from "react";
import { signInPath } from "../account/return-path.ts";
import { useLinkedKeys, useUserId } from "../browser/account.tsx";
import { ensureBrowserKey } from "../browser/browser-key.ts";
import { pinIdentity } from "../browser/pinned-identities.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { forgetFragment, useFragment } from "../browser/use-fragment.ts";
import { requireDone, useOrder } from "../browser/use-order.ts";
import { Button } from "../kit/button.tsx";
import { buttonStyle } from "../kit/button-style.ts";
import { Link } from "../kit/link.tsx";
import { Explanation, Notice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { browserLabel } from "./browser-label.ts";

const NO_OFFER = "This link is incomplete or was used. For a new one, run this on the computer:\nhandback open";

function Linking(): ReactNode {
  return (
    <p role="status" className="flex items-center gap-2 text-muted">
      <Spinner />
      Linking…
    </p>
  );
}

/** The server never sees a fragment, so the page has to put it away before it asks for a sign-in. */
export function SignInToLink(): ReactNode {
  const router = useRouter();
  const fragment = useFragment();
  useEffect(() => {
    if (fragment !== undefined) router.replace(signInPath("/link"));
  }, [fragment, router]);
  return <Linking />;
}

export function LinkBrowser(): ReactNode {
  const router = useRouter();
  const userId = useUserId();
  const linkedKeys = useLinkedKeys();
  const fragment = useFragment();
  const send = useOrder();
  const { error, run } = useAttempt();
  const offer = fragment === undefined ? undefined : readLinkOffer(fragment);

  const link = useCallback(
    async ({ computerId, secret, identity }: LinkOffer): Promise<void> => {
      const pinned = await pinIdentity(computerId, identity);
      if (pinned !== identity) {
        const keys = `This link names the key ${identity}, but this browser knows that computer by ${pinned}.`;
        throw new Refusal("refused", `${keys} Someone may be posing as it. Look at it under Computers.`);
      }
      const publicKey = await ensureBrowserKey(userId);
      const proof = toBase64Url(await linkProof(secret, publicKey));
      const label = browserLabel(navigator.userAgent);
      const replaces = linkedKeys.filter((key) => key !== publicKey);
      requireDone(await send(computerId, { type: "link_browser", publicKey, proof, label, replaces }));
      // Asks the browser to keep the key when it clears space. Firefox asks its user, so nothing waits for the answer.
      navigator.storage?.persist?.().catch(() => undefined);
      forgetFragment();
      router.replace("/");
    },
    [userId, linkedKeys, send, router],
  );

  const tried = useRef<string>(undefined);
  useEffect(() => {
    if (!offer || tried.current === offer.secret) return;
    tried.current = offer.secret;
    run(() => link(offer));
  }, [offer, link, run]);

  if (offer !== null && !error) return <Linking />;
  return (
    <>
      <Notice tone="bad" title="This browser was not linked">
        <Explanation text={error ?? NO_OFFER} />
      </Notice>
      <p className="text-muted">The computer has to be paired with the account that is signed in here.</p>
      <div className="flex gap-2 *:flex-1">
        <Link href="/" className={buttonStyle()}>
          Go to the Inbox
        </Link>
        {offer && (
          <Button variant="primary" onClick={() => run(() => link(offer))}>
            Try again
          </Button>
        )}
      </div>
    </>
  );
}
