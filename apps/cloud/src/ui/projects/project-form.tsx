"use client";
import type { Effort } from "@handback/protocol/tasks/models";
import { AGENTS, type Agent, DOER_NAMES, projectAgent } from "@handback/protocol/tasks/vocabulary";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { updateProjectAction } from "../../app/_actions/planning.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { unwrap } from "../browser/result.ts";
import { useDraft } from "../browser/use-draft.ts";
import { tieOptions } from "../computers/presence.tsx";
/** Changes a project's name, and the agent, model and computer that its tasks get. */
import { ActionForm } from "../kit/action-form.tsx";
import { Select, TextField, VERBATIM } from "../kit/fields.tsx";
import { pathsIn } from "../paths.ts";
import { effortOptions } from "../tasks/model-fields.tsx";

interface ProjectFormProps {
  project: {
    id: string;
    workspaceId: string;
    key: string;
    name: string;
    agent: Agent | null;
    model: string | null;
    effort: Effort | null;
    computerId: string | null;
  };
  computers: ComputerView[];
}

const DEFAULT_AGENT = projectAgent({ agent: null });
const AGENT_OPTIONS = [
  { value: "", label: `Default (${DOER_NAMES[DEFAULT_AGENT]})` },
  ...AGENTS.map((value) => ({ value, label: DOER_NAMES[value] })),
];

export function ProjectForm({ project, computers }: ProjectFormProps): ReactNode {
  const router = useRouter();
  const saved = {
    name: project.name,
    agent: String(project.agent ?? ""),
    model: project.model ?? "",
    effort: String(project.effort ?? ""),
    computerId: project.computerId ?? "",
  };
  const draft = useDraft(`project:${project.id}`, saved);
  const agent = AGENTS.find((each) => each === draft.values.agent) ?? DEFAULT_AGENT;

  async function submit(): Promise<void> {
    const changes = Object.fromEntries(
      Object.entries(draft.edits).map(([field, value]) => [field, value?.trim() || null]),
    );
    await unwrap(updateProjectAction(project.workspaceId, { ...changes, project: project.key }));
    draft.forget();
    router.push(pathsIn(project.workspaceId).project(project.key));
  }

  return (
    <ActionForm isPage label="Save project" submit={submit}>
      <TextField label="Name" hint={`Its key stays ${project.key}.`} required {...draft.bind("name")} />
      <div className="grid gap-x-3 gap-y-5 md:grid-cols-2">
        <Select label="Agent" hint="For tasks that name none." options={AGENT_OPTIONS} {...draft.bind("agent")} />
        <Select
          label="Computer"
          hint="Ties the tasks that name none to this one."
          options={tieOptions(computers, saved.computerId, "Any")}
          {...draft.bind("computerId")}
        />
        <TextField
          label="Model"
          hint="For that agent's tasks that name none."
          placeholder={`${DOER_NAMES[agent]}'s own`}
          {...VERBATIM}
          {...draft.bind("model")}
        />
        <Select label="Effort" options={effortOptions(agent, draft.values.effort)} {...draft.bind("effort")} />
      </div>
    </ActionForm>
  );
}
