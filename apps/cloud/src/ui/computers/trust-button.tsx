"use client";
/** Changes a computer's two trust settings from a linked browser, or gives the lines that do it there. */
import { type TrustSettings, TWO_FACTOR_VALUES } from "@handback/protocol/trust/settings";
import { SlidersHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { RemoteStartChoice } from "../account/remote-start-choice.tsx";
import { useAttempt } from "../browser/use-attempt.ts";
import { requireDone, useOrder } from "../browser/use-order.ts";
import { Button, type ButtonProps } from "../kit/button.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { Select } from "../kit/fields.tsx";
import { ErrorNotice, Notice } from "../kit/notice.tsx";
import { commandLine } from "./computer.ts";
import { TWO_FACTOR_WORDS } from "./trust-words.ts";
import { useAccess } from "./use-access.ts";

function TrustDialog({
  computer,
  saved,
  onClose,
}: {
  computer: ComputerView;
  saved: TrustSettings;
  onClose(): void;
}): ReactNode {
  const [edits, setEdits] = useState<Partial<TrustSettings>>({});
  const trust = { ...saved, ...edits };
  const access = useAccess(computer, "configure");
  const send = useOrder();
  const { busy, error, run } = useAttempt();
  const canSave = computer.online && access?.obstacle === null;

  async function save(): Promise<void> {
    requireDone(await send(computer.id, { type: "set_trust", trust }));
    onClose();
  }

  const action = (
    <Button variant="primary" busy={busy} disabled={!canSave} onClick={() => run(save)}>
      Save settings
    </Button>
  );
  return (
    <Dialog open onClose={onClose} title={`Settings of ${computer.name}`} action={action}>
      <RemoteStartChoice value={trust.remoteStart} onChange={(remoteStart) => setEdits({ ...edits, remoteStart })} />
      <Select
        label="Two-factor"
        hint={TWO_FACTOR_WORDS[trust.twoFactor]}
        options={TWO_FACTOR_VALUES.map((value) => ({ value, label: value }))}
        value={trust.twoFactor}
        onChange={(twoFactor) => setEdits({ ...edits, twoFactor })}
      />
      {edits.twoFactor === "off" && (
        <Notice tone="warn">
          Your password, or an agent's token, will be enough to ask this computer for a start.
        </Notice>
      )}
      {edits.twoFactor === "passkey" && (
        <Notice tone="warn">
          {computer.description?.passkeys.length
            ? "Every browser will need a passkey, this one too. Only the handback command can undo this."
            : "This computer has accepted no passkey yet. Until it has, no browser can start agents here, or undo this."}
        </Notice>
      )}
      {access && !canSave && (
        <Notice
          tone="neutral"
          title={computer.online ? "This browser cannot change them" : `${computer.name} is offline`}
        >
          <p>Run these on {computer.name}:</p>
          <CopyLine text={commandLine(computer, `config set remote-start ${trust.remoteStart}`)} />
          <CopyLine text={commandLine(computer, `config set two-factor ${trust.twoFactor}`)} />
        </Notice>
      )}
      <ErrorNotice error={error} />
    </Dialog>
  );
}

export function TrustButton({
  computer,
  variant,
}: { computer: ComputerView } & Pick<ButtonProps, "variant">): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (!computer.description) return null;
  return (
    <>
      <Button variant={variant} icon={<SlidersHorizontal />} onClick={() => setOpen(true)}>
        Change settings
      </Button>
      {isOpen && <TrustDialog computer={computer} saved={computer.description.trust} onClose={() => setOpen(false)} />}
    </>
  );
}
