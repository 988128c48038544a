/** An invitation. Its token is in the link's fragment, so only the browser can look it up. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { getProfile } from "../../core/accounts/profile.ts";
import { sharedServices } from "../../core/shared-services.ts";
import { Invitation } from "../../ui/workspaces/invitation.tsx";
import { currentPerson } from "../_server/request.ts";
import { signUpOffer } from "../_server/sign-up-offer.ts";

export const metadata: Metadata = { title: "Invitation" };

export default async function InvitePage({
  searchParams,
}: {
  searchParams: Promise<{ step?: unknown }>;
}): Promise<ReactNode> {
  const person = await currentPerson();
  const isSigningUp = !person && (await searchParams).step === "signup";
  const services = sharedServices();
  const profile = person && (await getProfile({ services, actor: person }));
  return <Invitation profile={profile} offer={isSigningUp ? signUpOffer(services) : undefined} />;
}
