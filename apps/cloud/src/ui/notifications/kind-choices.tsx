"use client";
import { STATUS_NAMES } from "@handback/protocol/tasks/vocabulary";
/** Which kinds of Inbox item send a notification. Each choice is saved as it is made. */
import { type ReactNode, useOptimistic } from "react";
import { setPreferenceAction } from "../../app/_actions/inbox.ts";
import { INBOX_KINDS, type InboxKind } from "../../core/inbox/items.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useHydrated } from "../browser/use-hydrated.ts";
import { Checkbox } from "../kit/fields.tsx";
import { ErrorNotice } from "../kit/notice.tsx";

const WORDS: Record<InboxKind, { label: string; hint: string }> = {
  request: {
    label: "Requests",
    hint: "A start, or an agent's request to stop or delete something, waits for your yes.",
  },
  queue: {
    label: "Queues",
    hint: "A queue has done what it can, or its computer is offline. This takes the place of its tasks' hand-backs.",
  },
  permission: { label: "Permission prompts", hint: "An agent asks before it uses a tool, or trusts a folder." },
  question: { label: "Questions", hint: "An agent needs your answer." },
  quiet: { label: "Quiet agents", hint: "An agent ended its turn without handing its task back." },
  stuck: {
    label: "Failed or stuck",
    hint: "A start failed or is overdue, or an agent stopped early, hit a limit or needs signing in.",
  },
  returned: { label: "Sent back by a teammate", hint: "A teammate wrote back to your agent's report." },
  review: { label: STATUS_NAMES.in_review, hint: "Work was handed back." },
  mention: { label: "Mentions", hint: "A teammate named you in a comment." },
  assignment: { label: "Assignments", hint: "A teammate assigned tasks to you." },
};

export function KindChoices({ wantedKinds }: { wantedKinds: InboxKind[] }): ReactNode {
  const [shown, show] = useOptimistic(wantedKinds);
  const { error, run } = useAttempt();

  function choose(kind: InboxKind, wanted: boolean): void {
    run(() => {
      show((kinds) => (wanted ? [...kinds, kind] : kinds.filter((other) => other !== kind)));
      return unwrap(setPreferenceAction({ kind, wanted }));
    });
  }

  return (
    <>
      <fieldset disabled={!useHydrated()} className="card min-w-0 px-4 py-2">
        {INBOX_KINDS.map((kind) => (
          <Checkbox
            key={kind}
            {...WORDS[kind]}
            value={shown.includes(kind)}
            onChange={(wanted) => choose(kind, wanted)}
          />
        ))}
      </fieldset>
      <ErrorNotice error={error} />
    </>
  );
}
