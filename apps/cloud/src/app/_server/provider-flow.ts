/** Why a browser went to a provider, and how far it has got. It holds that itself, sealed in a cookie. */
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { cookies } from "next/headers";
import { linkIdentity, type ProviderProfile } from "../../core/accounts/identities.ts";
import { recognise } from "../../core/accounts/provider-sign-in.ts";
import { openSignIn, type Verified } from "../../core/accounts/sign-ins.ts";
import { defineSeal } from "../../core/sealed.ts";
import type { Services } from "../../core/services.ts";
import { sharedServices } from "../../core/shared-services.ts";
import type { ProviderId } from "../../platform/config/providers.ts";
import { PROVIDER_PAGE } from "../../ui/account/return-path.ts";
import { currentClient, currentOriginSecret, currentPerson } from "./request.ts";
import { keepSignIn, ownCookie } from "./sign-in-cookies.ts";

/** As long as next-auth waits for a browser to come back. */
const FLOW_SECONDS = 15 * 60;

type ProviderFlow = { returnTo: string } & (
  | { step: "sign-in"; invitation?: string | undefined }
  | { step: "link"; provider: ProviderId; signInId: string }
  | { step: "code"; verified: Verified }
  | { step: "failed"; message: string }
);

/** Its owner is the origin secret, so another port can neither use this cookie nor plant one. */
const FLOW = defineSeal<ProviderFlow>("provider flow", FLOW_SECONDS * 1000);

export async function keepProviderFlow(flow: ProviderFlow | null): Promise<void> {
  const { name, options } = ownCookie("flow");
  const value = flow ? FLOW.close(sharedServices(), await currentOriginSecret(), flow) : "";
  (await cookies()).set(name, value, { ...options, maxAge: flow ? FLOW_SECONDS : 0 });
}

export async function currentProviderFlow(): Promise<ProviderFlow | null> {
  const sealed = (await cookies()).get(ownCookie("flow").name)?.value;
  return sealed ? FLOW.open(sharedServices(), await currentOriginSecret(), sealed) : null;
}

function tooLate(): Refusal {
  return new Refusal("unauthenticated", "That took too long. Start again.");
}

async function stopAt(flow: ProviderFlow): Promise<string> {
  await keepProviderFlow(flow);
  return `${PROVIDER_PAGE}?${new URLSearchParams({ next: flow.returnTo })}`;
}

async function carryOut(services: Services, flow: ProviderFlow | null, profile: ProviderProfile): Promise<string> {
  if (flow?.step === "link") {
    const actor = await currentPerson();
    if (actor?.signInId !== flow.signInId || profile.provider !== flow.provider) throw tooLate();
    await linkIdentity({ services, actor }, profile);
    return flow.returnTo;
  }
  if (flow?.step !== "sign-in") throw tooLate();
  const client = await currentClient();
  const { verified, next } = await recognise(services, profile, flow.invitation, client.address);
  try {
    await keepSignIn(await openSignIn(services, verified, undefined, client));
  } catch (error) {
    if (!isRefusal(error) || error.code !== "needs_code") throw error;
    return stopAt({ step: "code", verified, returnTo: flow.returnTo });
  }
  return next && flow.invitation ? next : flow.returnTo;
}

/** For a browser that is back from a provider. Gives the path to send it to. */
export async function returnFromProvider(services: Services, profile: ProviderProfile): Promise<string> {
  const flow = await currentProviderFlow();
  await keepProviderFlow(null);
  try {
    return await carryOut(services, flow, profile);
  } catch (error) {
    if (!isRefusal(error)) services.log.error({ err: error }, "could not sign in through a provider");
    const message = isRefusal(error) ? error.forPeople : "The server could not finish that. Try again.";
    return stopAt({ step: "failed", message, returnTo: flow?.returnTo ?? "/" });
  }
}

export async function finishWithCode(services: Services, { code }: { code: string }): Promise<void> {
  const flow = await currentProviderFlow();
  if (flow?.step !== "code") throw tooLate();
  await keepSignIn(await openSignIn(services, flow.verified, code, await currentClient()));
  await keepProviderFlow(null);
}
