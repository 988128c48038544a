"use client";
/** Which passkeys a computer has accepted, and the one line that makes it accept and require one. */
import { Check } from "lucide-react";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { usePasskeys } from "../browser/account.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { Link } from "../kit/link.tsx";
import { pathsIn } from "../paths.ts";
import { commandLine, hasAcceptedPasskey } from "./computer.ts";

export function AddPasskeyLink(): ReactNode {
  const { workspace } = useParams<{ workspace: string }>();
  return (
    <Link href={pathsIn(workspace).security} className="link">
      add a passkey
    </Link>
  );
}

interface AcceptanceProps {
  computer: ComputerView;
  fingerprint: string;
  /** Whichever of the two the surroundings do not name. */
  label: string;
}

export function PasskeyAcceptance({ computer, fingerprint, label }: AcceptanceProps): ReactNode {
  const trust = computer.description?.trust;
  if (hasAcceptedPasskey(computer, fingerprint)) {
    return (
      <p className="flex items-center gap-1.5">
        <Check className="text-good" />
        {label}: accepted
      </p>
    );
  }
  const isRequired = trust?.twoFactor === "passkey";
  return (
    <div className="space-y-2">
      <p>
        {label}: not accepted yet. To accept it{!isRequired && " and require a passkey from every browser"}, run this{" "}
        {label.endsWith(computer.name) ? "there" : `on ${computer.name}`}:
      </p>
      <CopyLine
        text={commandLine(computer, `keys accept ${fingerprint}${isRequired ? "" : " --two-factor passkey"}`)}
      />
      {!isRequired && (
        <p className="text-muted text-xs">
          Without the last two words, codes and linked browsers keep working too.
          {trust?.remoteStart === "ask" &&
            " With them, each start waits for handback allow, since remote-start is ask."}
        </p>
      )}
    </div>
  );
}

export function ComputerPasskeys({ computer }: { computer: ComputerView }): ReactNode {
  const passkeys = usePasskeys();
  if (passkeys.length === 0) {
    return (
      <p className="text-muted">
        Recommended: <AddPasskeyLink />. It is a touch instead of six digits, and this computer checks it itself.
      </p>
    );
  }
  const couldRequire =
    computer.description?.trust.twoFactor !== "passkey" &&
    passkeys.every(({ fingerprint }) => hasAcceptedPasskey(computer, fingerprint));
  return (
    <div className="space-y-2">
      {passkeys.map(({ fingerprint, name }) => (
        <PasskeyAcceptance key={fingerprint} computer={computer} fingerprint={fingerprint} label={name} />
      ))}
      {couldRequire && (
        <>
          <p className="text-muted">Recommended, so that not even the server can start anything here:</p>
          <CopyLine text={commandLine(computer, "config set two-factor passkey")} />
        </>
      )}
    </div>
  );
}
