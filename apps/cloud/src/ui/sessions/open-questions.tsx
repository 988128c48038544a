/** A session's open questions, each with the place to answer it. */
import type { ReactNode } from "react";
import type { CommandView } from "../../core/commands/view-command.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { AnswerForm } from "../inbox/on-demand.tsx";
import { Markdown } from "../kit/markdown.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { agentName } from "./session-words.ts";

interface OpenQuestionsProps {
  session: SessionView;
  computer: ComputerView | undefined;
  /** Newest first. */
  answers: readonly CommandView[];
}

export function OpenQuestions({ session, computer, answers }: OpenQuestionsProps): ReactNode {
  return session.questions.map((question) => (
    <section key={question.id} aria-label="Question" className="card space-y-3 border-warn/40 p-4">
      <div>
        <h3 className="font-medium text-warn text-xs">{agentName(session)} asks</h3>
        <div className="mt-1">
          <Markdown>{revealHidden(question.text)}</Markdown>
        </div>
      </div>
      {session.isTeammates ? (
        <p className="text-muted">This is a teammate's agent, so only they can answer.</p>
      ) : (
        <AnswerForm
          question={question}
          computer={computer}
          sent={answers.find(({ questionId }) => questionId === question.id)}
        />
      )}
    </section>
  ));
}
