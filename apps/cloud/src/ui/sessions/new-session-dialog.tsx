"use client";
/** Starts an agent or a shell in a worktree, with no task. */
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { PROGRAMS, type Program, programName } from "@handback/protocol/tasks/vocabulary";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useRef } from "react";
import { useUserId } from "../browser/account.tsx";
import { leaveNote } from "../browser/notes.tsx";
import { type Taken, useDispatch } from "../browser/use-dispatch.ts";
import { useDraft } from "../browser/use-draft.ts";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { Select, TextArea, TextField } from "../kit/fields.tsx";
import { pathsIn } from "../paths.ts";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import type { ProjectFolder } from "../worktrees/project-folder.ts";

interface NewSessionDialogProps {
  folder: ProjectFolder;
  worktree: string;
  onClose(): void;
}

export function NewSessionDialog({
  folder: { project, computer },
  worktree,
  onClose,
}: NewSessionDialogProps): ReactNode {
  const userId = useUserId();
  const router = useRouter();
  const dispatcher = useDispatch(computer, "relaunch");
  const draft = useDraft<{ agent: Program; label: string; prompt: string }>(
    `new-session:${project.id}:${computer.id}`,
    {
      agent: computer.description?.defaultAgent ?? "claude",
      label: "",
      prompt: "",
    },
  );
  const { agent } = draft.values;
  const label = draft.values.label.trim() || undefined;
  const prompt = draft.values.prompt.trim() || undefined;
  const isOpen = useRef(false);
  useEffect(() => {
    isOpen.current = true;
    return () => {
      isOpen.current = false;
    };
  }, []);

  function show(command: Taken<"new_session">): void {
    const { id, state, sessionId, result } = command;
    // A launch that waits may yet be denied, so its prompt is kept.
    if (state === "done") draft.forget();
    if (result?.promptProblem) {
      leaveNote(userId, result.sessionId, { id, tone: "warn", text: result.promptProblem, unsent: prompt });
    }
    if (!isOpen.current) return;
    if (sessionId) router.push(pathsIn(project.workspaceId).session(shortId(sessionId)));
    else onClose();
  }

  const options = PROGRAMS.map((value) => {
    const isFound = value === "shell" || computer.description?.agents.some(({ name }) => name === value);
    return { value, label: isFound ? programName(value) : `${programName(value)} (not found)` };
  });
  return (
    <OrderDialog
      title={`New session in ${revealHidden(worktree)}`}
      label={`Start ${programName(agent)}`}
      kind="launch"
      {...{ computer, dispatcher, onClose }}
      onSubmit={() => dispatcher.dispatch({ type: "new_session", project, worktree, agent, label, prompt }, show)}
    >
      <div className="grid grid-cols-2 gap-3">
        <Select<Program> label="Run" options={options} {...draft.bind("agent")} />
        <TextField label="Label" placeholder="Optional" {...draft.bind("label")} />
      </div>
      <TextArea
        label={agent === "shell" ? "First command" : "First prompt"}
        hint={
          dispatcher.busy && prompt
            ? "Waiting until it is ready for this…"
            : "Optional. It is typed once the session is ready."
        }
        className="min-h-24"
        {...draft.bind("prompt")}
      />
    </OrderDialog>
  );
}
