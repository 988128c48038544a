"use client";
/** The second factor, after a provider's word. */
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { finishProviderSignInAction } from "../../app/_actions/providers.ts";
import { unwrap } from "../browser/result.ts";
import { showWrongCode } from "../browser/use-attempt.ts";
import { ActionForm } from "../kit/action-form.tsx";
import { EitherCodeField } from "../security/code-field.tsx";

export function ProviderCodeForm({ returnTo }: { returnTo: string }): ReactNode {
  const router = useRouter();
  const [code, setCode] = useState("");

  async function submit(): Promise<void> {
    await unwrap(finishProviderSignInAction({ code })).catch(showWrongCode);
    router.replace(returnTo);
  }

  return (
    <ActionForm focus wide label="Sign in" submit={submit}>
      <EitherCodeField value={code} onChange={setCode} />
    </ActionForm>
  );
}
