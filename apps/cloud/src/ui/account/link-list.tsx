"use client";
/** The providers on offer, each to be linked or unlinked. */
import { type ReactNode, useState } from "react";
import { beginLinkAction, unlinkAction } from "../../app/_actions/providers.ts";
import type { LinkView } from "../../core/accounts/identities.ts";
import { unwrap } from "../browser/result.ts";
import { FormButton } from "../kit/form-button.tsx";
import { OwnPasswordField } from "./own-password-field.tsx";
import { leaveForProvider } from "./provider-buttons.tsx";

function LinkRow({ link: { id, name, label }, hasFactor }: { link: LinkView; hasFactor: boolean }): ReactNode {
  const [password, setPassword] = useState("");
  const verb = label ? "Unlink" : "Link";

  async function submit(): Promise<void> {
    if (label) return unwrap(unlinkAction({ provider: id, password })).then(() => setPassword(""));
    await unwrap(beginLinkAction({ provider: id, password, returnTo: location.pathname }));
    await leaveForProvider(id);
  }

  return (
    <li className="flex items-center gap-3 px-4 py-3">
      <div className="min-w-0 flex-1">
        <p className="font-medium first-letter:uppercase">{name}</p>
        <p className="text-muted text-xs">{label ? `Linked to ${label}` : "Not linked"}</p>
      </div>
      <FormButton label={verb} title={`${verb} ${name}`} submitLabel={label ? verb : "Continue"} submit={submit}>
        <p className="text-muted">
          {label
            ? `${label} will no longer sign you in, and your other sign-ins end.`
            : `You go to ${name} next. The account that you use there will sign you in here.`}
        </p>
        {!hasFactor && <OwnPasswordField value={password} onChange={setPassword} />}
      </FormButton>
    </li>
  );
}

export function LinkList({ links, hasFactor }: { links: LinkView[]; hasFactor: boolean }): ReactNode {
  return (
    <ul className="card divide-y">
      {links.map((link) => (
        <LinkRow key={link.id} link={link} hasFactor={hasFactor} />
      ))}
    </ul>
  );
}
