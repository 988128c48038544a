/** Gives the components under it what they need to know about whoever is signed in. */
import type { ReactNode } from "react";
import { needsOriginSecret } from "../../core/accounts/origin-secret.ts";
import type { AccountContext } from "../../core/context.ts";
import { AccountProvider, HasPassword, NeedsOriginSecret } from "../../ui/browser/account.tsx";
import { CodePrompt } from "../../ui/security/code-prompt.tsx";
import { linkedKeys } from "./linked-keys.ts";
import { readFactors } from "./page-context.ts";
import { currentFreshCode } from "./request.ts";

export async function SignedIn({ ctx, children }: { ctx: AccountContext; children: ReactNode }): Promise<ReactNode> {
  const { authenticators, passkeys } = await readFactors(ctx);
  return (
    <AccountProvider
      userId={ctx.actor.userId}
      renderedAt={ctx.services.now().getTime()}
      authenticators={authenticators.map(({ identity, name }) => ({ id: identity, name }))}
      passkeys={passkeys.flatMap(({ credentialId, fingerprint, name }) =>
        fingerprint ? { credentialId, fingerprint, name } : [],
      )}
      linkedKeys={await linkedKeys()}
      freshCode={await currentFreshCode()}
    >
      <HasPassword value={ctx.actor.kind === "person" && ctx.actor.hasPassword}>
        <NeedsOriginSecret value={needsOriginSecret(ctx.services.config.url)}>{children}</NeedsOriginSecret>
      </HasPassword>
      <CodePrompt />
    </AccountProvider>
  );
}
