"use client";
/** Changes, moves or deletes some tasks. Where that would end something, the server's question is asked first. */
import { isRefusal } from "@handback/protocol/refusal";
import { nameKeys } from "@handback/protocol/tasks/keys";
import { DOER_NAMES, DOERS, PRIORITIES, TASK_STATUSES } from "@handback/protocol/tasks/vocabulary";
import { count } from "@handback/protocol/wording";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { deleteTasksAction, editTasksAction, moveToProjectAction } from "../../app/_actions/tidying.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useDraft } from "../browser/use-draft.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { Select, TextField, VERBATIM } from "../kit/fields.tsx";
import { Form } from "../kit/form.tsx";
import { ErrorNotice, Notice } from "../kit/notice.tsx";
import { PRIORITY_NAMES, STATUS_NAMES } from "../tasks/task-marks.tsx";
import { PROPERTY_NAMES } from "../tasks/task-options.tsx";
import type { Outcome } from "./outcome.tsx";

export interface TidyScope {
  workspaceId: string;
  project: string;
  /** The other projects that are in use. */
  destinations: readonly { key: string; name: string }[];
  /** Names by user id. Empty in a workspace of one. */
  people: Record<string, string>;
}

export interface TidyDialogProps extends TidyScope {
  tasks: string[];
  onDone(outcome: Outcome): void;
  onClose(): void;
}

interface AskingDialogProps extends Pick<TidyDialogProps, "onDone" | "onClose"> {
  title: string;
  label: string;
  /** What is chosen in the dialog. An answer holds only for the choices that the question was about. */
  choices?: string;
  isDisabled?: boolean;
  /** It goes ahead at once, and shows only if there is a question or a failure. */
  isImmediate?: boolean;
  send(isAgreed: boolean): Promise<Outcome>;
  children?: ReactNode;
}

function AskingDialog(props: AskingDialogProps): ReactNode {
  const { title, label, choices, isDisabled, isImmediate, send, onDone, onClose, children } = props;
  const { busy, error, run } = useAttempt();
  const [asked, setAsked] = useState<{ text: string; choices: string | undefined } | null>(null);
  const question = asked && asked.choices === choices ? asked.text : null;

  function submit(): void {
    if (isDisabled) return;
    run(async () => {
      try {
        onDone(await send(question !== null));
      } catch (problem) {
        if (!isRefusal(problem) || problem.code !== "needs_confirmation") throw problem;
        setAsked({ text: problem.forPeople, choices });
      }
    });
  }

  const begin = useEffectEvent(() => isImmediate && submit());
  useEffect(() => void begin(), []);
  const action = (
    <Button variant={question ? "danger" : "primary"} busy={busy} disabled={isDisabled} onClick={submit}>
      {question ? `${label} anyway` : label}
    </Button>
  );
  return (
    <Dialog
      open={!isImmediate || question !== null || error !== null}
      opensItself={isImmediate}
      {...{ title, action, onClose }}
    >
      <Form busy={busy} onSubmit={submit}>
        {children}
        {question && <Notice tone="warn">{question}</Notice>}
        <ErrorNotice error={error} />
      </Form>
    </Dialog>
  );
}

function DeleteTasks({ workspaceId, project, tasks, onDone, onClose }: TidyDialogProps): ReactNode {
  async function send(isAgreed: boolean): Promise<Outcome> {
    const [deletion] = await unwrap(deleteTasksAction(workspaceId, { project, tasks, isAgreed }));
    return { text: `Deleted ${deletion?.keys}.`, deletion };
  }
  return (
    <AskingDialog title={`Delete ${nameKeys(tasks)}?`} label="Delete" isImmediate {...{ send, onDone, onClose }} />
  );
}

function MoveTasks({ workspaceId, project, destinations, tasks, onDone, onClose }: TidyDialogProps): ReactNode {
  const [to, setTo] = useState(destinations[0]?.key ?? "");
  async function send(isAgreed: boolean): Promise<Outcome> {
    const keys = await unwrap(moveToProjectAction(workspaceId, { project, tasks, to, isAgreed }));
    return { text: `Moved to project ${to}, as ${nameKeys(keys)}.` };
  }
  return (
    <AskingDialog title={`Move ${nameKeys(tasks)}`} label="Move" {...{ send, onDone, onClose }}>
      <Select
        label="To project"
        hint="A task gets a new key there, and its old key still finds it."
        options={destinations.map(({ key, name }) => ({ value: key, label: `${name} (${key})` }))}
        value={to}
        onChange={setTo}
      />
    </AskingDialog>
  );
}

const UNCHANGED = {
  status: "",
  priority: "",
  agent: "",
  assignee: "",
  models: "",
  model: "",
  addLabel: "",
  removeLabel: "",
};
/** The option that clears a field. */
const CLEAR = "clear";

function options(names: Record<string, string>): { value: string; label: string }[] {
  return Object.entries({ "": "Unchanged", ...names }).map(([value, label]) => ({ value, label }));
}

function ChangeTasks({ workspaceId, project, people, tasks, onDone, onClose }: TidyDialogProps): ReactNode {
  const draft = useDraft(`change-tasks:${workspaceId}:${project}`, UNCHANGED);
  const { status, priority, agent, assignee, models, model, addLabel, removeLabel } = draft.values;
  const fields = {
    status: TASK_STATUSES.find((one) => one === status),
    priority: PRIORITIES.find((one) => one === priority),
    done_by: agent === CLEAR ? null : DOERS.find((one) => one === agent),
    assignee: assignee === CLEAR ? null : assignee || undefined,
    model: models === CLEAR ? null : models ? model : undefined,
    addLabel: addLabel.trim() || undefined,
    removeLabel: removeLabel.trim() || undefined,
  };

  async function send(isAgreed: boolean): Promise<Outcome> {
    const changed = await unwrap(editTasksAction(workspaceId, { ...fields, project, tasks, isAgreed }));
    draft.forget();
    return { text: `Changed ${count(changed, "task")}.` };
  }

  function cancel(): void {
    draft.forget();
    onClose();
  }

  return (
    <AskingDialog
      title={`Change ${count(tasks.length, "task")}`}
      label="Change"
      choices={status}
      isDisabled={Object.values(fields).every((value) => value === undefined)}
      onClose={cancel}
      {...{ send, onDone }}
    >
      <div className="grid grid-cols-2 gap-3">
        <Select label={PROPERTY_NAMES.status} options={options(STATUS_NAMES)} {...draft.bind("status")} />
        <Select label={PROPERTY_NAMES.priority} options={options(PRIORITY_NAMES)} {...draft.bind("priority")} />
        <Select
          label={PROPERTY_NAMES.agent}
          options={options({ [CLEAR]: "Default", ...DOER_NAMES })}
          {...draft.bind("agent")}
        />
        <Select label="Model" options={options({ [CLEAR]: "Default", named: "Another…" })} {...draft.bind("models")} />
        {models === "named" && (
          <div className="col-span-2">
            <TextField label="The model's name" {...VERBATIM} {...draft.bind("model")} />
          </div>
        )}
        <TextField label="Add a label" {...VERBATIM} {...draft.bind("addLabel")} />
        <TextField label="Remove a label" {...VERBATIM} {...draft.bind("removeLabel")} />
        {Object.keys(people).length > 0 && (
          <Select label="Assignee" options={options({ [CLEAR]: "Nobody", ...people })} {...draft.bind("assignee")} />
        )}
      </div>
    </AskingDialog>
  );
}

export const TIDY_DIALOGS = { change: ChangeTasks, move: MoveTasks, delete: DeleteTasks };
