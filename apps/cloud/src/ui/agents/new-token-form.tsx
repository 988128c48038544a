"use client";
/** Makes an agent token, and shows it the one time that it can be shown. */
import { type ReactNode, useState } from "react";
import { createAgentTokenAction } from "../../app/_actions/agents.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useDraft } from "../browser/use-draft.ts";
import { Button } from "../kit/button.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { TextField } from "../kit/fields.tsx";
import { Form } from "../kit/form.tsx";
import { bringIntoView, ErrorNotice, Notice } from "../kit/notice.tsx";
import { ForAgent } from "./connect-guide.tsx";

function NewToken({ name, token, serverUrl }: Record<"name" | "token" | "serverUrl", string>): ReactNode {
  return (
    <div ref={bringIntoView} className="scroll-my-20">
      <Notice tone="good" title={`Copy the token ${name} now. It is not shown again.`}>
        <CopyLine text={token} label="token" />
        <ForAgent serverUrl={serverUrl}>
          {(lines) => (
            <>
              <CopyLine text={lines.token(token)} />
              {lines.tokenNote && <p className="text-muted text-xs">{lines.tokenNote}</p>}
            </>
          )}
        </ForAgent>
      </Notice>
    </div>
  );
}

interface NewTokenFormProps {
  workspaceId: string;
  serverUrl: string;
  /** Those that work. One that was revoked is no longer offered for copying. */
  tokens: { id: string; name: string }[];
}

export function NewTokenForm({ workspaceId, serverUrl, tokens }: NewTokenFormProps): ReactNode {
  const draft = useDraft("new-token", { name: "" });
  const [made, setMade] = useState<{ id: string | undefined; token: string }[]>([]);
  const { busy, error, run } = useAttempt();

  async function submit(): Promise<void> {
    const added = await unwrap(createAgentTokenAction(workspaceId, draft.values, draft.requestId()));
    setMade((earlier) => [...earlier, added]);
    draft.reset();
  }

  return (
    <Form busy={busy} onSubmit={() => run(submit)}>
      <div className="grid grid-cols-[1fr_auto] items-end gap-2">
        <TextField label="Token name" placeholder="Claude Code on the laptop" required {...draft.bind("name")} />
        <Button type="submit" busy={busy}>
          Make token
        </Button>
      </div>
      <ErrorNotice error={error} />
      {tokens.map(({ id, name }) => {
        const token = made.find((each) => each.id === id)?.token;
        return token && <NewToken key={id} name={name} token={token} serverUrl={serverUrl} />;
      })}
    </Form>
  );
}
