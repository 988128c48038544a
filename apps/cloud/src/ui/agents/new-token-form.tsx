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
import { ErrorNotice, Notice } from "../kit/notice.tsx";
import { ForAgent } from "./connect-guide.tsx";

export function NewTokenForm({ workspaceId, serverUrl }: { workspaceId: string; serverUrl: string }): ReactNode {
  const draft = useDraft("new-token", { name: "" });
  const [token, setToken] = useState<string>();
  const { busy, error, run } = useAttempt();

  async function submit(): Promise<void> {
    setToken(await unwrap(createAgentTokenAction(workspaceId, draft.values, draft.requestId())));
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
      {token && (
        <Notice tone="good" title="Copy the token now. It is not shown again.">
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
      )}
    </Form>
  );
}
