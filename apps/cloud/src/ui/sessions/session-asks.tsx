/** All that a session's agent asks and that its page can answer. */
import type { Prompt } from "@handback/protocol/sessions/prompts";
import type { ReactNode } from "react";
import type { CommandView } from "../../core/commands/view-command.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { UnlessAskedInPlace } from "../conversation/asked-in-place.tsx";
import { PromptCards } from "../inbox/session-prompts.tsx";
import { OpenQuestions } from "./open-questions.tsx";
import { agentName } from "./session-words.ts";

export interface Asking {
  session: SessionView;
  /** Undefined if it is a teammate's, or there is none. */
  computer: ComputerView | undefined;
  prompts: readonly Prompt[];
  /** Newest first. Without them, its questions are left to its task's page. */
  answers?: readonly CommandView[] | undefined;
}

/** Null if it asks nothing. */
export function asksOf({ session, computer, prompts, answers }: Asking): ReactNode {
  const hasQuestions = answers !== undefined && session.questions.length > 0;
  if (prompts.length === 0 && !hasQuestions) return null;
  return (
    <>
      <PromptCards {...{ session, computer, prompts }} />
      {hasQuestions && <OpenQuestions {...{ session, computer, answers }} />}
    </>
  );
}

/** For the top of a page. */
export function SessionAsks(asking: Asking): ReactNode {
  const asks = asksOf(asking);
  return asks && <UnlessAskedInPlace agent={agentName(asking.session)}>{asks}</UnlessAskedInPlace>;
}
