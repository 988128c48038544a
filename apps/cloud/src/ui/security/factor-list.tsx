/** An account's authenticators and recovery codes. */
import type { ReactNode } from "react";
import { removeAuthenticatorAction } from "../../app/_actions/security.ts";
import type { FactorsView } from "../../core/accounts/authenticators.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { hasAccepted } from "../computers/computer.ts";
import { ActionButton } from "../kit/action-button.tsx";
import { TimeAgo } from "../kit/time-ago.tsx";
import { RenewCodes } from "./recovery-codes.tsx";
import { SIGNS_OUT_OTHERS } from "./signs-out.ts";

export function FactorList({
  factors,
  computers,
}: {
  factors: FactorsView;
  computers: readonly ComputerView[];
}): ReactNode {
  const { authenticators, passkeys, recoveryCodesLeft } = factors;
  if (authenticators.length + passkeys.length === 0) return null;
  const text =
    authenticators.length + passkeys.length === 1
      ? "This turns two-factor off. Computers that want a code will then work only with linked browsers."
      : "Its codes stop working at once.";
  return (
    <ul className="card divide-y">
      {authenticators.map(({ id, identity, name, createdAt }) => {
        const missing = computers.filter((computer) => !hasAccepted(computer, identity));
        return (
          <li key={id} className="flex items-center gap-3 px-4 py-3">
            <div className="min-w-0 flex-1">
              <p className="font-medium">{name}</p>
              <p className="text-muted text-xs">
                Added <TimeAgo at={createdAt} />.
                {missing.length > 0 && (
                  <span className="text-warn">
                    {" "}
                    Not accepted on {missing.map((computer) => computer.name).join(", ")}: see Computers.
                  </span>
                )}
              </p>
            </div>
            <ActionButton
              label="Remove"
              confirm={{ title: `Remove ${name}?`, text: `${text} ${SIGNS_OUT_OTHERS}`, variant: "danger" }}
              action={removeAuthenticatorAction.bind(null, { authenticatorId: id })}
            />
          </li>
        );
      })}
      <RenewCodes left={recoveryCodesLeft} />
    </ul>
  );
}
