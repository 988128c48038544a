/** The agent that works on a task now, and whether the reader can give it an edited text. The computer checks again. */
import type { ProjectIdentity } from "@handback/protocol/commands/order";
import { isActive } from "@handback/protocol/sessions/vocabulary";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { identityOf } from "../../core/projects/find-project.ts";
import { hasOlderText } from "../../core/sessions/older-text.ts";
import { briefOf } from "../../core/tasks/find-task.ts";
import type { TaskDetail } from "../../core/tasks/get-task-detail.ts";
import { agentName } from "../sessions/session-words.ts";
import type { Wording } from "./shown-text.tsx";

export interface TellOffer {
  project: ProjectIdentity;
  sessionId: string;
  computer: ComputerView;
  wording: Wording;
}

export interface AgentAtWork {
  name: string;
  hasOlderText: boolean;
  /** Undefined unless it runs in a terminal on one of the reader's computers. */
  tell: TellOffer | undefined;
}

export function agentAtWork(
  { task, sessions }: TaskDetail,
  computers: readonly ComputerView[],
): AgentAtWork | undefined {
  const session = sessions.find(({ state }) => isActive(state));
  if (!session) return undefined;
  const isInTerminal = session.live && session.place === "terminal";
  const computer = isInTerminal ? computers.find(({ id }) => id === session.computerId) : undefined;
  const wording = { task: briefOf(task), editedBy: task.editedBy, editedAt: task.editedAt };
  return {
    name: agentName(session),
    hasOlderText: hasOlderText(session, task),
    tell: computer && { project: identityOf(task.project), sessionId: session.id, computer, wording },
  };
}
