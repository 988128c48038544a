"use client";
/** Shows recovery codes the one time that they can be shown, and makes new ones. */

import { count } from "@handback/protocol/wording";
import type { ReactNode } from "react";
import { useState } from "react";
import { renewRecoveryCodesAction } from "../../app/_actions/security.ts";
import { unwrap } from "../browser/result.ts";
import { WorkButton } from "../kit/action-button.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { Notice } from "../kit/notice.tsx";

export function RecoveryCodes({ codes }: { codes: readonly string[] }): ReactNode {
  return (
    <Notice tone="warn" title="Save these recovery codes now. They are not shown again.">
      <p>Each signs you in once if you lose your passkey or authenticator. None starts an agent.</p>
      <CopyLine text={codes.join("\n")} label="recovery codes" />
    </Notice>
  );
}

const RENEW = { title: "Make new recovery codes?", text: "The ones that you have now stop working." };

export function RenewCodes({ left }: { left: number }): ReactNode {
  const [codes, setCodes] = useState<string[]>();
  return (
    <li className="space-y-3 px-4 py-3">
      <div className="flex items-center justify-between gap-3">
        <p className={left === 0 ? "text-warn" : undefined}>{count(left, "recovery code")} left</p>
        <WorkButton
          label="Renew"
          confirm={RENEW}
          work={async () => setCodes(await unwrap(renewRecoveryCodesAction({})))}
        />
      </div>
      {codes && <RecoveryCodes codes={codes} />}
    </li>
  );
}
