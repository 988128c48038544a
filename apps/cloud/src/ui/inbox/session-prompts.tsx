/** The prompts of one session that can be answered from here. */
import type { Prompt } from "@handback/protocol/sessions/prompts";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { agentName } from "../sessions/session-words.ts";
import { PromptCard } from "./on-demand.tsx";

interface PromptCardsProps {
  session: SessionView;
  /** Undefined if it is a teammate's, or there is none. */
  computer: ComputerView | undefined;
  prompts: readonly Prompt[];
}

export function PromptCards({ session, computer, prompts }: PromptCardsProps): ReactNode {
  if (!computer) return null;
  return prompts.map((prompt) => (
    <PromptCard key={prompt.id} {...{ prompt, computer }} sessionId={session.id} agent={agentName(session)} />
  ));
}
