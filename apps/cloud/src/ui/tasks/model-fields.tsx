/** The controls for a model and its effort. */
import { AGENT_EFFORTS, EFFORTS, type Effort, type ModelChoice } from "@handback/protocol/tasks/models";
import { type Agent, DOER_NAMES } from "@handback/protocol/tasks/vocabulary";
import type { ReactNode } from "react";
import { Button } from "../kit/button.tsx";
import { Select, TextField, VERBATIM } from "../kit/fields.tsx";

/** Without an agent it lists every CLI's. One that is chosen stays in the list, although the agent may lack it. */
export function effortOptions(agent: Agent | undefined, chosen: string): { value: Effort | ""; label: string }[] {
  const offered = EFFORTS.filter((effort) => !agent || effort === chosen || AGENT_EFFORTS[agent].includes(effort));
  return [{ value: "", label: "Default" }, ...offered.map((value) => ({ value, label: value }))];
}

interface ModelFieldsProps {
  agent: Agent;
  /** Its model is as it was typed. */
  choice: ModelChoice;
  usedModels: readonly string[];
  problem: string | undefined;
  onChange(choice: ModelChoice): void;
}

export function ModelFields({ agent, choice, usedModels, problem, onChange }: ModelFieldsProps): ReactNode {
  const { model = "", effort = "" } = choice;
  return (
    <div className="space-y-1.5">
      <div className="grid grid-cols-2 gap-3">
        <TextField
          label="Model"
          placeholder={`${DOER_NAMES[agent]}'s own`}
          {...VERBATIM}
          value={model}
          onChange={(typed) => onChange({ ...choice, model: typed })}
        />
        <Select<Effort | "">
          label="Effort"
          options={effortOptions(agent, effort)}
          value={effort}
          onChange={(chosen) => onChange({ ...choice, effort: chosen || undefined })}
        />
      </div>
      {usedModels.length > 0 && (
        <div className="flex flex-wrap items-center gap-1.5">
          <span className="text-muted text-xs">Used before:</span>
          {usedModels.map((name) => (
            <Button key={name} className="max-w-full" onClick={() => onChange({ ...choice, model: name })}>
              <span className="truncate">{name}</span>
            </Button>
          ))}
        </div>
      )}
      {problem && (
        <p role="alert" className="text-bad text-xs">
          {problem}
        </p>
      )}
    </div>
  );
}
