"use client";
/** Takes a touch or a code, then carries on with what needed it. */
import { Refusal } from "@handback/protocol/refusal";
import { Fingerprint } from "lucide-react";
import { type ReactNode, useState } from "react";
import { enterCodeAction } from "../../app/_actions/security.ts";
import { usePasskeys } from "../browser/account.tsx";
import { type CodeRequest, codeRequest, noteFreshCode } from "../browser/fresh-code.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { Form } from "../kit/form.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { CodeField, EitherCodeField } from "./code-field.tsx";
import { touchForAccount } from "./touch-for-account.ts";

export function CodeDialog({ request }: { request: CodeRequest }): ReactNode {
  const passkeys = usePasskeys();
  const ways = request.ways ?? { touch: passkeys.length > 0, code: true };
  const [prefersCode, setPrefersCode] = useState(false);
  const [code, setCode] = useState("");
  const { busy, error, run } = useAttempt();
  const close = (): void => codeRequest.set(null);

  function carryOn(): void {
    // The user may have cancelled while the code was being checked.
    if (codeRequest.get() !== request) return;
    close();
    request.carryOn();
  }

  async function submit(given: string): Promise<void> {
    const answer = await enterCodeAction({ code: given });
    setCode("");
    if (!answer.ok) throw new Refusal("refused", answer.message);
    noteFreshCode(answer.value);
    carryOn();
  }

  function touch(): void {
    // A computer's touch is over its order, so sending that again asks for it.
    if (request.ways) carryOn();
    else run(async () => submit(JSON.stringify(await touchForAccount(passkeys.map((key) => key.credentialId)))));
  }

  if (ways.touch && !prefersCode) {
    const action = (
      <Button variant="primary" busy={busy} icon={<Fingerprint />} onClick={touch}>
        Use passkey
      </Button>
    );
    return (
      <Dialog key="touch" open onClose={close} title="Confirm with your passkey" action={action}>
        <p className="text-muted">{request.reason}</p>
        {ways.code && (
          <button type="button" className="link py-1 text-xs" onClick={() => setPrefersCode(true)}>
            Enter a code instead
          </button>
        )}
        <ErrorNotice error={error} />
      </Dialog>
    );
  }
  const action = (
    <Button variant="primary" busy={busy} disabled={!code.trim()} onClick={() => run(() => submit(code))}>
      Continue
    </Button>
  );
  return (
    <Dialog open onClose={close} title="Enter a code" action={action}>
      <p className="text-muted">{!ways.touch && request.reason} One code is enough for 5 minutes in this browser.</p>
      <Form busy={busy} onSubmit={() => run(() => submit(code))}>
        {/* No computer takes a recovery code. */}
        {request.ways ? (
          <CodeField autoFocus value={code} onChange={setCode} />
        ) : (
          <EitherCodeField onlyCodes value={code} onChange={setCode} />
        )}
        <ErrorNotice error={error} />
      </Form>
    </Dialog>
  );
}
