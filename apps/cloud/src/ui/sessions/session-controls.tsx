"use client";
/** What a session's computer can be asked to do with it: resume, interrupt, stop, delete. */
import type { ProjectIdentity } from "@handback/protocol/commands/order";
import { nextState } from "@handback/protocol/sessions/transitions";
import { CirclePause, CircleStop, Play, Trash2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { Button } from "../kit/button.tsx";
import { Menu, type MenuItem } from "../kit/menu.tsx";
import { ButtonRow } from "../kit/page.tsx";
import { pathsIn } from "../paths.ts";
import type { Wording } from "../tasks/shown-text.tsx";
import { type Halt, HaltDialog } from "./halt-dialog.tsx";
import { ResumeDialog, ResumeTaskDialog } from "./resume-dialog.tsx";
import { sessionName } from "./session-words.ts";

interface SessionControlsProps {
  project: ProjectIdentity;
  session: SessionView & { isEarlier?: boolean };
  computer: ComputerView;
  /** Its task's text. Without it, a session on a task is resumed from that task's page. */
  wording?: Wording | undefined;
  /** In a list, everything is in the menu. On the session's page, Resume or Stop stands beside it. */
  isInList?: boolean;
  /** Further buttons, before the menu. */
  children?: ReactNode;
}

export function SessionControls({
  project,
  session,
  computer,
  wording,
  isInList,
  children,
}: SessionControlsProps): ReactNode {
  const router = useRouter();
  const paths = pathsIn(project.workspaceId);
  const [chosen, setChosen] = useState<Halt | "Resume" | null>(null);
  const onClose = (): void => setChosen(null);
  const item = (label: Halt | "Resume", icon: ReactNode): MenuItem => ({
    label,
    icon,
    onClick: () => setChosen(label),
  });

  const main: MenuItem[] = session.live && !session.isStopWaiting ? [item("Stop", <CircleStop />)] : [];
  const canRunAgain = session.place === "terminal" && session.worktreeState !== "gone" && !session.reviewedSessionId;
  if (canRunAgain && nextState(session.state, "resumed")) {
    const resume = item("Resume", <Play />);
    if (wording || !session.taskId) main.push(resume);
    else if (isInList && !session.isEarlier)
      main.push({ ...resume, label: "Resume on its task", onClick: () => router.push(paths.session(session.shortId)) });
  }
  const more = [
    ...(session.live ? [item("Interrupt", <CirclePause />)] : []),
    ...(isInList ? main : []),
    { ...item("Delete", <Trash2 />), isDanger: true },
  ];

  function finish(): void {
    const hasLostPage = chosen === "Delete" && !isInList && !session.taskId;
    if (hasLostPage) router.replace(paths.project(project.key));
    else onClose();
  }

  const shared = { session, computer, onClose };
  return (
    <>
      {!isInList && (
        <ButtonRow isLong={Boolean(children)}>
          {main.map(({ label, icon, onClick }) => (
            <Button key={label} variant={label === "Resume" ? "plain" : "quiet"} icon={icon} onClick={onClick}>
              {label}
            </Button>
          ))}
          {children}
        </ButtonRow>
      )}
      <Menu label={`More for session ${sessionName(session)}`} items={more} />
      {chosen === "Resume" && wording && <ResumeTaskDialog {...shared} project={project} wording={wording} />}
      {chosen === "Resume" && !session.taskId && <ResumeDialog {...shared} project={project} />}
      {chosen && chosen !== "Resume" && <HaltDialog {...shared} halt={chosen} onDone={finish} />}
    </>
  );
}
