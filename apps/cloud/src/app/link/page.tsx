/** Where `handback open` sends a browser. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { sharedServices } from "../../core/shared-services.ts";
import { LinkBrowser, SignInToLink } from "../../ui/computers/link-browser.tsx";
import { LoneCard } from "../../ui/shell/lone-card.tsx";
import { currentPerson } from "../_server/request.ts";
import { SignedIn } from "../_server/signed-in.tsx";

export const metadata: Metadata = { title: "Link this browser" };

export default async function LinkPage(): Promise<ReactNode> {
  const person = await currentPerson();
  return (
    <LoneCard
      title="Link this browser"
      lead="A linked browser can start agents on your computer and watch their terminals."
    >
      {person ? (
        <SignedIn ctx={{ services: sharedServices(), actor: person }}>
          <LinkBrowser />
        </SignedIn>
      ) : (
        <SignInToLink />
      )}
    </LoneCard>
  );
}
