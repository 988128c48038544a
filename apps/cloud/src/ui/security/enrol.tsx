"use client";
import type { AuthenticatorIdentity } from "@handback/protocol/commands/order";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { beginEnrolmentAction, finishEnrolmentAction } from "../../app/_actions/security.ts";
import type { Enrolment } from "../../core/accounts/authenticators.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { OwnPasswordField } from "../account/own-password-field.tsx";
import { useAuthenticators } from "../browser/account.tsx";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { Acceptance } from "../computers/acceptance.tsx";
/** Adds an authenticator: the password, the QR code, then recovery codes and its acceptance on each computer. */
import { ActionForm } from "../kit/action-form.tsx";
import { Button } from "../kit/button.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { TextField } from "../kit/fields.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { QrCode } from "../kit/qr-code.tsx";
import { CodeField } from "./code-field.tsx";
import { RecoveryCodes } from "./recovery-codes.tsx";
import { SIGNS_OUT_OTHERS } from "./signs-out.ts";

type Added = { name: "added"; authenticator: AuthenticatorIdentity; recoveryCodes: string[] };
type Step = { name: "closed" | "password" } | { name: "scan"; enrolment: Enrolment } | Added;
type Go = (step: Step) => void;

async function begin(go: Go, password?: string): Promise<void> {
  go({ name: "scan", enrolment: await unwrap(beginEnrolmentAction({ password })) });
}

function PasswordStep({ go }: { go: Go }): ReactNode {
  const [password, setPassword] = useState("");
  return (
    <ActionForm focus label="Continue" submit={() => begin(go, password)} onCancel={() => go({ name: "closed" })}>
      <p className="text-muted">This turns two-factor on. {SIGNS_OUT_OTHERS}</p>
      <OwnPasswordField value={password} onChange={setPassword} />
    </ActionForm>
  );
}

function ScanStep({ enrolment, go }: { enrolment: Enrolment; go: Go }): ReactNode {
  const [name, setName] = useState("Phone");
  const [code, setCode] = useState("");
  const [requestId] = useState(() => crypto.randomUUID());

  async function finish(): Promise<void> {
    const { identity, recoveryCodes } = await unwrap(
      finishEnrolmentAction({ ticket: enrolment.ticket, code, name }, requestId),
    );
    go({ name: "added", authenticator: { id: identity, name: name.trim() }, recoveryCodes });
  }

  return (
    <ActionForm label="Add authenticator" submit={finish} onCancel={() => go({ name: "closed" })}>
      <div className="flex items-center gap-4 max-md:flex-col">
        <QrCode text={enrolment.uri} label="QR code for an authenticator app" />
        <div className="min-w-0 flex-1 space-y-2">
          <p>Scan this with an authenticator app, then enter the code that it shows.</p>
          <p className="text-muted">Or give the app this key:</p>
          <CopyLine text={enrolment.secret} label="key" />
        </div>
      </div>
      <div className="grid grid-cols-2 gap-3">
        <CodeField value={code} onChange={setCode} />
        <TextField label="Name" required value={name} onChange={setName} />
      </div>
    </ActionForm>
  );
}

function AddedStep({ added, computers, go }: { added: Added; computers: ComputerView[]; go: Go }): ReactNode {
  return (
    <>
      <h3 className="font-semibold text-base">{added.authenticator.name} is added</h3>
      {added.recoveryCodes.length > 0 && <RecoveryCodes codes={added.recoveryCodes} />}
      {computers.length > 0 && <p className="text-muted">Its codes count for a computer once it is accepted there.</p>}
      {computers.map((computer) => (
        <Acceptance
          key={computer.id}
          unasked
          computer={computer}
          authenticator={added.authenticator}
          label={computer.name}
        />
      ))}
      <Button variant="primary" onClick={() => go({ name: "closed" })}>
        Done
      </Button>
    </>
  );
}

/** `isFirst`: the account has no factor of any kind. */
export function Enrol({ isFirst, computers }: { isFirst: boolean; computers: ComputerView[] }): ReactNode {
  const another = useAuthenticators().length > 0 ? "Add another" : "Add an authenticator app";
  const [step, go] = useState<Step>({ name: "closed" });
  const { busy, error, run } = useAttempt();
  if (step.name === "closed") {
    return (
      <>
        <ErrorNotice error={error} />
        <Button icon={<Plus />} busy={busy} onClick={() => (isFirst ? go({ name: "password" }) : run(() => begin(go)))}>
          {isFirst ? "Set up two-factor" : another}
        </Button>
      </>
    );
  }
  return (
    <div className="card space-y-4 p-4">
      {step.name === "password" && <PasswordStep go={go} />}
      {step.name === "scan" && <ScanStep enrolment={step.enrolment} go={go} />}
      {step.name === "added" && <AddedStep added={step} computers={computers} go={go} />}
    </div>
  );
}
