"use client";
/** Writes a new task, or edits one. */
import { isRefusal } from "@handback/protocol/refusal";
import {
  type Agent,
  DOER_NAMES,
  DOERS,
  OPEN_STATUSES,
  PLACES,
  PRIORITIES,
  TASK_STATUSES,
  whoDoes,
} from "@handback/protocol/tasks/vocabulary";
import { useRouter } from "next/navigation";
import { type ReactNode, useRef, useState } from "react";
import { createTaskAction, saveTaskAction } from "../../app/_actions/planning.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { Fingerprints } from "../../core/tasks/save-task.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { tieOptions } from "../computers/presence.tsx";
import { Button } from "../kit/button.tsx";
import { Select, TextArea, TextField } from "../kit/fields.tsx";
import { Form } from "../kit/form.tsx";
import { bringIntoView, ErrorNotice } from "../kit/notice.tsx";
import { pathsIn } from "../paths.ts";
import { SessionQuestion } from "./session-question.tsx";
import { PLACE_NAMES, PRIORITY_NAMES, STATUS_NAMES } from "./task-marks.tsx";
import { BLANK_TASK, type TaskValues, toTaskInput } from "./task-values.ts";
import { TheirChanges } from "./their-changes.tsx";
import { useTaskDraft } from "./use-task-draft.ts";

interface TaskFormProps {
  project: { workspaceId: string; key: string; agent: Agent | null; computerId: string | null };
  computers: ComputerView[];
  /** Left out for a new task. */
  task?: { key: string; values: TaskValues; fingerprints: Fingerprints };
}

/** What the person has said yes to. */
interface Consent {
  replacesTheirs?: boolean;
  endsSession?: boolean;
}

function named<Value extends string>(
  values: readonly Value[],
  names: Record<Value, string>,
): { value: Value; label: string }[] {
  return values.map((value) => ({ value, label: names[value] }));
}

export function TaskForm({ project, computers, task }: TaskFormProps): ReactNode {
  const { workspaceId } = project;
  const router = useRouter();
  const paths = pathsIn(workspaceId);
  const draft = useTaskDraft(
    `task:${workspaceId}:${task?.key ?? project.key}`,
    task?.values ?? BLANK_TASK,
    task?.fingerprints,
  );
  const { busy, error, run } = useAttempt();
  const isEdited = Object.keys(draft.edits).length > 0;
  const isOvertaken = draft.overtaken.length > 0 && !busy;
  const [question, ask] = useState<{ text: string; consent: Consent } | null>(null);
  const asked = useRef<{ intent: string; id: string }>(null);

  function finish(key: string): void {
    draft.forget();
    router.push(paths.task(key));
  }

  async function create(): Promise<void> {
    const { title = "", status, ...rest } = toTaskInput(draft.edits);
    const input = { ...rest, title, status: OPEN_STATUSES.find((open) => open === status), project: project.key };
    const intent = JSON.stringify(input);
    // Asking again after a lost answer adds no second task. With other text it does, or that text would be lost.
    if (asked.current?.intent !== intent) asked.current = { intent, id: crypto.randomUUID() };
    finish(await unwrap(createTaskAction(workspaceId, { ...input, id: asked.current.id })));
  }

  async function save(key: string, consent: Consent): Promise<void> {
    const { edits, was } = draft.changes(consent.replacesTheirs === true);
    const { endsSession } = consent;
    try {
      await unwrap(saveTaskAction(workspaceId, { ...toTaskInput(edits), task: key, was, endsSession }));
      finish(key);
    } catch (problem) {
      if (!isRefusal(problem) || problem.code !== "needs_confirmation") throw problem;
      ask({ text: problem.message, consent });
    }
  }

  function submit(consent: Consent = {}): void {
    ask(null);
    run(() => (task ? save(task.key, consent) : create()));
  }

  function leave(): void {
    draft.forget();
    router.push(task ? paths.task(task.key) : paths.project(project.key));
  }

  return (
    <Form focus={!task} busy={busy} onSubmit={submit}>
      <TextField label="Title" placeholder="What should be done?" required {...draft.bind("title")} />
      <TextArea
        label="Description"
        hint="In Markdown. The agent reads exactly this."
        className="min-h-40"
        {...draft.bind("description")}
      />
      <TextArea
        label="Done when"
        hint="One item a line. The agent's report gives a verdict on each."
        placeholder={"The page loads without errors\nThe tests pass"}
        className="min-h-24"
        {...draft.bind("doneWhen")}
      />
      <div className="grid grid-cols-2 gap-x-3 gap-y-5 *:last:col-span-2 max-md:*:nth-[n+3]:col-span-2">
        <Select
          label="Status"
          options={named(task ? TASK_STATUSES : OPEN_STATUSES, STATUS_NAMES)}
          {...draft.bind("status")}
        />
        <Select label="Priority" options={named(PRIORITIES, PRIORITY_NAMES)} {...draft.bind("priority")} />
        <Select<TaskValues["doneBy"]>
          label="Done by"
          options={[
            { value: "", label: `Default (${DOER_NAMES[whoDoes({ doneBy: null }, project)]})` },
            ...named(DOERS, DOER_NAMES),
          ]}
          {...draft.bind("doneBy")}
        />
        <Select label="Run in" options={named(PLACES, PLACE_NAMES)} {...draft.bind("runIn")} />
        <Select
          label="Computer"
          options={tieOptions(computers, draft.values.computerId, project.computerId ? "The project's" : "Any")}
          {...draft.bind("computerId")}
        />
        <TextField
          label="Needs"
          hint="MCP servers, such as linear, figma."
          autoCapitalize="none"
          {...draft.bind("needs")}
        />
        <TextField
          label="Waits for"
          hint={`Task keys, such as ${project.key}-1, ${project.key}-2.`}
          autoCapitalize="characters"
          {...draft.bind("waitsFor")}
        />
      </div>
      {task && isOvertaken ? (
        <div ref={error ? bringIntoView : undefined} className="scroll-my-32">
          <TheirChanges
            fields={draft.overtaken}
            saved={task.values}
            computers={computers}
            onKeep={(field) => draft.bind(field).onChange(task.values[field])}
            onReplace={() => submit({ replacesTheirs: true })}
          />
        </div>
      ) : (
        <ErrorNotice error={error} />
      )}
      <div className="flex gap-2 max-md:flex-row-reverse max-md:*:flex-1">
        <Button type="submit" variant="primary" busy={busy}>
          {task ? "Save task" : "Create task"}
        </Button>
        <Button onClick={leave}>{isEdited ? "Discard draft" : "Cancel"}</Button>
      </div>
      {question && (
        <SessionQuestion
          text={question.text}
          onAgree={() => submit({ ...question.consent, endsSession: true })}
          onClose={() => ask(null)}
        />
      )}
    </Form>
  );
}
