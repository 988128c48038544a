"use client";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { Fingerprint } from "lucide-react";
import { type ReactNode, useState } from "react";
import { beginPasskeyAction, finishPasskeyAction } from "../../app/_actions/passkeys.ts";
import type { AddedPasskey } from "../../core/accounts/passkeys.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { OwnPasswordField } from "../account/own-password-field.tsx";
import { usePasskeys } from "../browser/account.tsx";
import { unwrap } from "../browser/result.ts";
import { browserLabel } from "../computers/browser-label.ts";
import { PasskeyAcceptance } from "../computers/passkey-acceptance.tsx";
/** Adds a passkey: its name and the touch, then recovery codes and the line for each computer. */
import { ActionForm } from "../kit/action-form.tsx";
import { Button } from "../kit/button.tsx";
import { TextField } from "../kit/fields.tsx";
import { RecoveryCodes } from "./recovery-codes.tsx";
import { SIGNS_OUT_OTHERS } from "./signs-out.ts";

type Added = Omit<AddedPasskey, "freshCode"> & { name: string };

const NOT_MADE = "No passkey was made. It needs a device with a screen lock, or a security key with a PIN.";
const MADE_BEFORE = "That device already has a passkey for this account.";

async function register(name: string, password: string): Promise<Added> {
  const [{ options, ticket }, { startRegistration }] = await Promise.all([
    unwrap(beginPasskeyAction({ password: password || undefined })),
    import("@simplewebauthn/browser"),
  ]);
  const { id, response } = await startRegistration({ optionsJSON: options }).catch((error: Error) => {
    throw new Refusal("refused", error.name === "InvalidStateError" ? MADE_BEFORE : NOT_MADE);
  });
  const { clientDataJSON, attestationObject } = response;
  const made = { ticket, name, credentialId: id, clientDataJSON, attestationObject };
  return { ...(await unwrap(finishPasskeyAction(made))), name };
}

interface FormProps {
  /** It would be the account's first factor. */
  isFirst: boolean;
  onEnd(added?: Added): void;
}

function NameStep({ isFirst, onEnd }: FormProps): ReactNode {
  const [name, setName] = useState(() => browserLabel(navigator.userAgent));
  const [password, setPassword] = useState("");

  async function submit(): Promise<void> {
    // A name that the server would refuse must not leave a passkey on the device that the account never gets.
    if (!name.trim()) throw new Refusal("invalid_input", "Give it a name.");
    onEnd(await register(name.trim(), password));
  }

  return (
    <ActionForm focus label="Create passkey" submit={submit} onCancel={() => onEnd()}>
      {isFirst && <p className="text-muted">This turns two-factor on. {SIGNS_OUT_OTHERS}</p>}
      {isFirst && <OwnPasswordField value={password} onChange={setPassword} />}
      <TextField label="Name" required maxLength={LIMITS.name} value={name} onChange={setName} />
    </ActionForm>
  );
}

export function AddPasskey({ isFirst, computers }: { isFirst: boolean; computers: ComputerView[] }): ReactNode {
  const hasNone = usePasskeys().length === 0;
  const [step, setStep] = useState<"closed" | "name" | Added>("closed");
  if (step === "closed") {
    return (
      <Button variant={hasNone ? "primary" : "plain"} icon={<Fingerprint />} onClick={() => setStep("name")}>
        Add a passkey
      </Button>
    );
  }
  return (
    <div className="card space-y-4 p-4">
      {step === "name" ? (
        <NameStep isFirst={isFirst} onEnd={(added) => setStep(added ?? "closed")} />
      ) : (
        <>
          <h3 className="font-semibold text-base">{step.name} is added</h3>
          {step.recoveryCodes.length > 0 && <RecoveryCodes codes={step.recoveryCodes} />}
          {computers.map((computer) => (
            <PasskeyAcceptance
              key={computer.id}
              computer={computer}
              fingerprint={step.fingerprint}
              label={computer.name}
            />
          ))}
          <Button variant="primary" onClick={() => setStep("closed")}>
            Done
          </Button>
        </>
      )}
    </div>
  );
}
