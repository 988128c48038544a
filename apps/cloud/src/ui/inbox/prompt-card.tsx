"use client";
/** A prompt that waits in an agent's terminal: all that it asks, and the answers. */
import { digestPrompt } from "@handback/protocol/sessions/prompt-digest";
import type { Prompt, PromptAnswer } from "@handback/protocol/sessions/prompts";
import { type ReactNode, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { requireDone, useOrder } from "../browser/use-order.ts";
import { AccessNotice } from "../computers/access-notice.tsx";
import { useAccess } from "../computers/use-access.ts";
import { AllowButton } from "../kit/allow-button.tsx";
import { Button } from "../kit/button.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { PromptQuestions, usePromptAnswers } from "./prompt-questions.tsx";

interface PromptCardProps {
  prompt: Prompt;
  sessionId: string;
  agent: string;
  computer: ComputerView;
}

/** Each value has a box of its own, so that no text can pass for another field. */
function ToolInput({ input }: Pick<Prompt, "input">): ReactNode {
  return (
    <dl className="space-y-2">
      {Object.entries(JSON.parse(input) as Record<string, unknown>).map(([name, value]) => (
        <div key={name} className="gap-3 md:flex">
          <dt className="shrink-0 text-muted text-xs/5 md:w-24 md:pt-1.5">{revealHidden(name)}</dt>
          <dd
            dir="ltr"
            className="min-h-8 min-w-0 flex-1 whitespace-break-spaces rounded-md border bg-subtle px-2.5 py-1.5 font-mono text-xs/5"
          >
            {revealHidden(typeof value === "string" ? value : JSON.stringify(value, null, 2))}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function SessionGrants({ agent, grants }: { agent: string; grants: string[] }): ReactNode {
  return (
    <div className="min-w-0 flex-1 text-xs/5">
      <p className="text-muted">Or allow it, and let {agent} do this without asking until the session ends:</p>
      <ul dir="ltr" className="list-disc whitespace-break-spaces pl-4">
        {[...new Set(grants)].map((grant) => (
          <li key={grant}>{revealHidden(grant)}</li>
        ))}
      </ul>
    </div>
  );
}

export function PromptCard({ prompt, sessionId, agent, computer }: PromptCardProps): ReactNode {
  // As it was first shown, which is what an answer signs.
  const [shown] = useState(prompt);
  const access = useAccess(computer, "steer");
  const send = useOrder();
  const { busy, error, run } = useAttempt();
  const [chosen, setChosen] = useState<PromptAnswer["verdict"]>();
  const choices = usePromptAnswers(shown);
  const { answers } = choices;

  function give(answer: PromptAnswer): void {
    if (busy) return;
    setChosen(answer.verdict);
    run(async () => {
      const about = { sessionId, promptId: shown.id, shown: await digestPrompt(shown) };
      requireDone(await send(computer.id, { type: "answer_prompt", ...about, answer }, access));
      choices.forget();
    });
  }

  const disabled = access?.obstacle !== null;
  const isBusyWith = (verdict: PromptAnswer["verdict"]): boolean => busy && chosen === verdict;
  return (
    <section
      aria-label={shown.questions ? "Question" : "Permission prompt"}
      className="card space-y-3 border-warn/40 p-3"
    >
      {shown.questions ? (
        <PromptQuestions questions={shown.questions} choices={choices} />
      ) : (
        <>
          <h3 className="font-medium">
            Let {agent} use <code>{revealHidden(shown.tool)}</code>?
          </h3>
          <ToolInput input={shown.input} />
        </>
      )}
      <AccessNotice computer={computer} access={access} purpose="answer its agents" />
      <ErrorNotice error={error} />
      <div className="flex justify-end gap-2 max-md:*:flex-1">
        <Button busy={isBusyWith("deny")} disabled={disabled} onClick={() => give({ verdict: "deny" })}>
          {shown.questions ? "Decline" : "Deny"}
        </Button>
        {shown.questions ? (
          <Button
            variant="primary"
            busy={isBusyWith("answer")}
            disabled={disabled || answers.includes("")}
            onClick={() => give({ verdict: "answer", answers })}
          >
            Send answer
          </Button>
        ) : (
          <AllowButton busy={isBusyWith("allow")} disabled={disabled} onAllow={() => give({ verdict: "allow" })} />
        )}
      </div>
      {shown.forSession && (
        <div className="flex gap-x-3 gap-y-2 border-t pt-3 max-md:flex-col md:items-center">
          <SessionGrants agent={agent} grants={shown.forSession} />
          <AllowButton
            variant="plain"
            busy={isBusyWith("allow_for_session")}
            disabled={disabled}
            onAllow={() => give({ verdict: "allow_for_session" })}
          >
            Allow for this session
          </AllowButton>
        </div>
      )}
    </section>
  );
}
