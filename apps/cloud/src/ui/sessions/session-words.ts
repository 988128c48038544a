/** How pages name a session, its agent and where it runs. */
import { programName } from "@handback/protocol/tasks/vocabulary";
import type { SessionLine } from "../../core/sessions/list-sessions.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { pathsIn } from "../paths.ts";
import { revealHidden } from "../tasks/reveal-hidden.ts";

/** What a row in a list is about, and where it leads. */
export interface Subject {
  href: string;
  code: string;
  title: string;
}

export function agentName({ agent }: SessionView): string {
  return agent ? programName(agent) : "An agent";
}

/** For one with no task. */
export function sessionName(session: SessionView): string {
  return session.label ? revealHidden(session.label) : agentName(session);
}

export function subjectOf(session: SessionLine): Subject {
  const paths = pathsIn(session.workspaceId);
  const { task, shortId } = session;
  if (task)
    return {
      href: session.isEarlier ? paths.session(shortId) : paths.task(task.key),
      code: task.key,
      title: task.title,
    };
  return { href: paths.session(shortId), code: session.projectKey, title: sessionName(session) };
}

export function describePlace(session: SessionView): string {
  if (session.place === "cloud") return `${agentName(session)} in its cloud, from ${session.computerName}`;
  const app = session.place === "desktop" ? " in its desktop app" : "";
  return `${agentName(session)}${app} ${session.computerName ? `on ${session.computerName}` : "outside Handback"}`;
}
