"use client";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { usePasskeys } from "../browser/account.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
/** Says why a computer would refuse this browser whatever code or touch it gave, and what would help. */
import { Link } from "../kit/link.tsx";
import { Notice } from "../kit/notice.tsx";
import { pathsIn } from "../paths.ts";
import { type Access, LOST_KEY } from "./access.ts";
import { commandLine } from "./computer.ts";
import { AddPasskeyLink } from "./passkey-acceptance.tsx";

interface AccessNoticeProps {
  computer: ComputerView;
  access: Access | undefined;
  /** Completes "To …". */
  purpose: string;
  /** No setting opens it to other devices. */
  onlyHere?: boolean;
}

export function AccessNotice({ computer, access, purpose, onlyHere }: AccessNoticeProps): ReactNode {
  const { workspace } = useParams<{ workspace: string }>();
  const passkeys = usePasskeys();
  const { name } = computer;
  const line = (words: string): ReactNode => <CopyLine text={commandLine(computer, words)} />;
  if (!access?.obstacle) return null;
  if (access.obstacle === "command") {
    return (
      <Notice tone="warn" title={`${name} takes that from no browser`}>
        <p>While it wants a passkey, even a linked browser counts as another device.</p>
        <p>
          To {purpose}, {onlyHere ? "use the handback command there." : "run this there:"}
        </p>
        {!onlyHere && line("config set remote-start auto")}
      </Notice>
    );
  }
  if (access.obstacle === "passkey") {
    return (
      <Notice tone="warn" title={`${name} wants a passkey`}>
        <p>
          Your account has none for this address. To {purpose}, <AddPasskeyLink />, or run this there:
        </p>
        {line("config set two-factor code")}
      </Notice>
    );
  }
  if (access.obstacle === "passkey_not_accepted") {
    return (
      <Notice tone="warn" title={`${name} has not accepted your passkey`}>
        <p>To {purpose} with it, run this there:</p>
        {passkeys.map(({ fingerprint }) => (
          <CopyLine key={fingerprint} text={commandLine(computer, `keys accept ${fingerprint}`)} />
        ))}
      </Notice>
    );
  }
  if (access.obstacle === "not_accepted") {
    return (
      <Notice tone="warn" title={`${name} has not accepted your authenticator`}>
        <p>To {purpose} with a code, accept it there first:</p>
        {line("keys")}
      </Notice>
    );
  }
  return (
    <Notice tone="warn" title={`This browser is ${access.hasLostKey ? "no longer" : "not"} linked to ${name}`}>
      {access.hasLostKey && <p>{LOST_KEY}</p>}
      {access.obstacle === "no_authenticator" && (
        <p>
          From other devices it wants a passkey or a code, so{" "}
          <Link href={pathsIn(workspace).security} className="link">
            set up two-factor
          </Link>{" "}
          or link this browser.
        </p>
      )}
      {access.obstacle === "here" && !onlyHere && (
        <>
          <p>It refuses other devices. To change that, run this there:</p>
          {line("config set remote-start ask")}
        </>
      )}
      <p>To {purpose} as a linked browser, run this there and open its link here:</p>
      {line("open")}
    </Notice>
  );
}
