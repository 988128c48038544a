"use client";
import type { TaskValues } from "@handback/protocol/tasks/fields";
import { OPEN_STATUSES } from "@handback/protocol/tasks/vocabulary";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { createTaskAction, updateTaskAction } from "../../app/_actions/planning.ts";
import { AttachmentsField } from "../attachments/attachments-field.tsx";
import { useDraftUploads } from "../attachments/use-uploads.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { Button } from "../kit/button.tsx";
import { Select, TextArea, TextField } from "../kit/fields.tsx";
import { Form } from "../kit/form.tsx";
import { bringIntoView, ErrorNotice } from "../kit/notice.tsx";
import { ThumbBar } from "../kit/page.tsx";
import { pathsIn } from "../paths.ts";
import type { AgentAtWork } from "./agent-at-work.ts";
import { type Question, questionIn, StatusQuestion } from "./status-question.tsx";
import {
  describeField,
  FORM_FIELDS,
  type FormContext,
  type FormField,
  TASK_CONTROLS,
  TEXT_FIELDS,
  WORDING_FIELDS,
} from "./task-controls.ts";
import { SAVE_AND_TELL, TellDialog, UnseenEditNotice } from "./tell-agent.tsx";
import { ConflictNotice, TheirText, useTaskDraft } from "./use-task-draft.tsx";

interface TaskFormProps extends Pick<FormContext, "computers" | "members"> {
  project: FormContext["project"] & { workspaceId: string; key: string };
  /** Its key. Left out for a new task. */
  task?: string;
  values: TaskValues;
  atWork?: AgentAtWork | undefined;
}

/** What the person has said yes to. */
interface Consent {
  replacesTheirs?: boolean;
  tellsAgent?: boolean;
  endsSession?: boolean;
  leavesUnmerged?: boolean;
}

export function TaskForm({ project, computers, members, task, values, atWork }: TaskFormProps): ReactNode {
  const { workspaceId } = project;
  const context = { project, computers, members, isNew: !task };
  const router = useRouter();
  const paths = pathsIn(workspaceId);
  const draft = useTaskDraft(`task:${workspaceId}:${task ?? project.key}`, values);
  const uploads = useDraftUploads(workspaceId, draft.bind("attachments"));
  const { busy, error, run } = useAttempt();
  const [question, ask] = useState<(Question & { consent: Consent }) | null>(null);
  const [isTelling, setTelling] = useState(false);
  const isReworded = draft.edited.some((field) => WORDING_FIELDS.includes(field));

  function finish(key: string): void {
    draft.forget();
    router.push(paths.task(key));
  }

  async function create(): Promise<void> {
    const { title = "", status, was: _was, ...rest } = draft.changes();
    const input = { ...rest, title, status: OPEN_STATUSES.find((open) => open === status), project: project.key };
    finish(await unwrap(createTaskAction(workspaceId, input, draft.requestId())));
  }

  async function save(key: string, consent: Consent): Promise<void> {
    const { replacesTheirs, tellsAgent, ...agreed } = consent;
    try {
      await unwrap(updateTaskAction(workspaceId, { ...draft.changes(replacesTheirs), task: key, ...agreed }));
      if (!tellsAgent) return finish(key);
      draft.forget();
      setTelling(true);
    } catch (problem) {
      const toAsk = questionIn(problem);
      if (!toAsk) throw problem;
      ask({ ...toAsk, consent });
    }
  }

  function submit(consent: Consent = {}): void {
    ask(null);
    run(async () => {
      uploads.finish();
      await (task ? save(task, consent) : create());
    });
  }

  function leave(): void {
    draft.forget();
    router.push(task ? paths.task(task) : paths.project(project.key));
  }

  function control(field: FormField): ReactNode {
    if (field === "assignee" && !members) return null;
    const { label, hint, options, area, input } = TASK_CONTROLS[field];
    const props = { label, hint, ...draft.bind(field) };
    if (options) return <Select key={field} {...props} options={options(context, props.value)} />;
    return area ? <TextArea key={field} {...props} {...area} /> : <TextField key={field} {...props} {...input} />;
  }

  return (
    <>
      <Form focus={!task} busy={busy} onSubmit={submit}>
        <AttachmentsField uploads={uploads}>{TEXT_FIELDS.map(control)}</AttachmentsField>
        <div className="grid grid-cols-2 gap-x-3 gap-y-5 *:last:odd:col-span-2 max-md:*:nth-[n+3]:col-span-2">
          {FORM_FIELDS.filter((field) => !WORDING_FIELDS.includes(field)).map(control)}
        </div>
        {task && draft.conflicts.length > 0 && !busy && !isTelling ? (
          <div ref={error ? bringIntoView : undefined} className="scroll-my-32">
            <ConflictNotice>
              {draft.conflicts.map((field) => (
                <div key={field} className="flex items-start justify-between gap-3">
                  <div className="min-w-0">
                    <p className="text-muted text-xs">{TASK_CONTROLS[field].label}</p>
                    <TheirText text={describeField(field, draft.saved[field], context)} />
                  </div>
                  <Button onClick={() => draft.bind(field).onChange(draft.saved[field])}>Keep theirs</Button>
                </div>
              ))}
              <Button onClick={() => submit({ replacesTheirs: true })}>Replace with mine</Button>
            </ConflictNotice>
          </div>
        ) : (
          <ErrorNotice error={error} />
        )}
        {atWork && isReworded && <UnseenEditNotice atWork={atWork} />}
        <ThumbBar endsForm>
          <Button type="submit" variant="primary" busy={busy}>
            {task ? "Save task" : "Create task"}
          </Button>
          {atWork?.tell && isReworded && (
            <Button disabled={busy} onClick={() => submit({ tellsAgent: true })}>
              {SAVE_AND_TELL}
            </Button>
          )}
          <Button onClick={leave}>{draft.edited.length > 0 ? "Discard draft" : "Cancel"}</Button>
        </ThumbBar>
        {task && question && (
          <StatusQuestion
            {...{ workspaceId, task, question }}
            onAgree={(consent) => submit({ ...question.consent, ...consent })}
            onClose={() => ask(null)}
          />
        )}
      </Form>
      {/* Once the attempt is over, the page has the text as it was saved. */}
      {task && isTelling && !busy && atWork?.tell && <TellDialog offer={atWork.tell} onClose={() => finish(task)} />}
    </>
  );
}
