"use client";
/** Says who asks for what, and takes the answer back to them. */
import { type ReactNode, useState } from "react";
import { allowClientAction, denyClientAction } from "../../app/_actions/agents.ts";
import type { ConsentView } from "../../core/oauth/consent.ts";
import type { Destination } from "../../core/oauth/redirects.ts";
import type { WorkspaceView } from "../../core/workspaces/list-workspaces.ts";
import { type Result, unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { Button } from "../kit/button.tsx";
import { Select } from "../kit/fields.tsx";
import { Fact, Facts } from "../kit/list.tsx";
import { ErrorNotice, Notice } from "../kit/notice.tsx";

const WHO_GETS_IT: Record<Destination["kind"], string> = {
  loopback: "A program on this device. Any program here could use that name.",
  app: "Whichever app on this device opens such links.",
  web: "A website, which gets the access.",
};

interface ConsentFormProps {
  consent: ConsentView;
  email: string;
  workspaces: [WorkspaceView, ...WorkspaceView[]];
}

function Detail({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <>
      <p className="wrap-anywhere overflow-hidden font-medium">{title}</p>
      <p className="wrap-anywhere text-muted text-xs">{children}</p>
    </>
  );
}

export function ConsentForm({ consent, email, workspaces }: ConsentFormProps): ReactNode {
  const { name, publisher, destination, ticket } = consent;
  const [workspaceId, setWorkspaceId] = useState(workspaces[0].id);
  const [answered, setAnswered] = useState<string>();
  const { busy, error, run } = useAttempt();

  // By script, since the page's policy lets a form lead nowhere else. An app's scheme leaves this page showing.
  function answer(word: string, send: () => Promise<Result<string>>): void {
    run(async () => {
      const url = await unwrap(send());
      setAnswered(word);
      window.location.assign(url);
    });
  }

  if (answered) {
    return (
      <Notice tone="neutral" title={answered}>
        Returning to {destination.label}. You can close this page once your agent has gone on.
      </Notice>
    );
  }
  const options = workspaces.map(({ id, name: label }) => ({ value: id, label }));
  return (
    <>
      <Facts>
        <Fact name="Agent">
          <Detail title={name}>{publisher ? `Named by ${publisher}.` : "What it calls itself. Not verified."}</Detail>
        </Fact>
        <Fact name="Returns to">
          <Detail title={destination.label}>{WHO_GETS_IT[destination.kind]}</Detail>
        </Fact>
        <Fact name="Workspace">
          <Detail title={workspaces.find(({ id }) => id === workspaceId)?.name ?? ""}>As {email}</Detail>
        </Fact>
      </Facts>
      {workspaces.length > 1 && (
        <Select label="Connect it to" value={workspaceId} onChange={setWorkspaceId} options={options} />
      )}
      <div className="space-y-2 border-t pt-4">
        <h2 className="font-medium">It will be able to</h2>
        <ul className="list-disc space-y-1 pl-5">
          <li>Read this workspace's projects, tasks, sessions and reports</li>
          <li>Create and edit tasks, work on them, and close sessions</li>
          <li>List your computers, and ask one to start an agent. That computer's settings decide.</li>
        </ul>
        <p className="text-muted">
          It cannot see terminals, mark work done or change your account. Revoke it in Settings, under Agents.
        </p>
      </div>
      <ErrorNotice error={error} />
      <div className="grid grid-cols-2 gap-2">
        <Button disabled={busy} onClick={() => answer("Denied", () => denyClientAction({ ticket }))}>
          Deny
        </Button>
        <Button
          variant="primary"
          busy={busy}
          onClick={() => answer("Allowed", () => allowClientAction(workspaceId, { ticket }))}
        >
          Allow
        </Button>
      </div>
    </>
  );
}
