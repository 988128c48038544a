/** An account's passkeys. */
import type { ReactNode } from "react";
import { removePasskeyAction, renamePasskeyAction } from "../../app/_actions/passkeys.ts";
import type { FactorsView, PasskeyView } from "../../core/accounts/authenticators.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { hasAcceptedPasskey } from "../computers/computer.ts";
import { ActionButton } from "../kit/action-button.tsx";
import { RenameButton } from "../kit/rename-button.tsx";
import { TimeAgo } from "../kit/time-ago.tsx";
import { SIGNS_OUT_OTHERS } from "./signs-out.ts";

const UNUSABLE = "It was made for another address of this server, and cannot be used at this one.";

interface ListProps {
  factors: FactorsView;
  computers: readonly ComputerView[];
}

function Entry({ passkey, factors, computers }: ListProps & { passkey: PasskeyView }): ReactNode {
  const { id: passkeyId, name, fingerprint, createdAt } = passkey;
  const namesOf = (hasIt: boolean): string =>
    computers
      .filter((computer) => fingerprint && hasAcceptedPasskey(computer, fingerprint) === hasIt)
      .map((computer) => computer.name)
      .join(", ");
  const [accepting, missing] = [namesOf(true), namesOf(false)];
  const isLast = factors.passkeys.length + factors.authenticators.length === 1;
  const text = [
    isLast ? "This turns two-factor off." : "It stops signing you in at once.",
    SIGNS_OUT_OTHERS,
    accepting && `Remove it on ${accepting} too, with handback keys remove ${fingerprint}.`,
  ].join(" ");
  return (
    <li className="flex flex-wrap items-center justify-end gap-x-2 gap-y-2 px-4 py-3">
      <div className="min-w-0 flex-1 basis-64">
        <p className="font-medium">{name}</p>
        {fingerprint && <code className="text-muted text-xs">{fingerprint}</code>}
        <p className="text-muted text-xs">
          Added <TimeAgo at={createdAt} />.{" "}
          <span className="text-warn">
            {!fingerprint && UNUSABLE}
            {missing && `Not accepted on ${missing}: see Computers.`}
          </span>
        </p>
      </div>
      <RenameButton name={name} choice={{ passkeyId }} action={renamePasskeyAction} />
      <ActionButton
        label="Remove"
        confirm={{ title: `Remove ${name}?`, text, variant: "danger" }}
        action={removePasskeyAction.bind(null, { passkeyId })}
      />
    </li>
  );
}

export function PasskeyList(props: ListProps): ReactNode {
  const { passkeys } = props.factors;
  if (passkeys.length === 0) return null;
  return (
    <ul className="card divide-y">
      {passkeys.map((passkey) => (
        <Entry key={passkey.id} passkey={passkey} {...props} />
      ))}
    </ul>
  );
}
