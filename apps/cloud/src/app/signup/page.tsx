/** Signing up, where the operator allows it. An invitation has its own page. */
import type { Metadata } from "next";
import { notFound, redirect } from "next/navigation";
import type { ReactNode } from "react";
import { sharedServices } from "../../core/shared-services.ts";
import { SignUpWays } from "../../ui/account/sign-up-ways.tsx";
import { LoneCard } from "../../ui/shell/lone-card.tsx";
import { currentPerson } from "../_server/request.ts";
import { signUpOffer } from "../_server/sign-up-offer.ts";

export const metadata: Metadata = { title: "Create an account" };

export default async function SignUpPage(): Promise<ReactNode> {
  if (await currentPerson()) redirect("/");
  const services = sharedServices();
  if (services.config.signup !== "open") notFound();
  return (
    <LoneCard title="Create an account">
      <SignUpWays offer={signUpOffer(services)} />
    </LoneCard>
  );
}
