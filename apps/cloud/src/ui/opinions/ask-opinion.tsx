"use client";
/** Asks a session's computer to have a fresh agent judge its work. */
import type { ProjectIdentity } from "@handback/protocol/commands/order";
import { AGENTS, type Agent, type Program, programName } from "@handback/protocol/tasks/vocabulary";
import { ScanSearch } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useDispatch } from "../browser/use-dispatch.ts";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { Button } from "../kit/button.tsx";
import { Select } from "../kit/fields.tsx";

interface AskProps {
  project: ProjectIdentity;
  sessionId: string;
  taskKey: string;
  author: Program | null;
  computer: ComputerView;
}

function AskDialog({ author, computer, onClose, ...subject }: AskProps & { onClose(): void }): ReactNode {
  const dispatcher = useDispatch(computer, "relaunch");
  const found = AGENTS.filter((agent) => computer.description?.agents.some(({ name }) => name === agent));
  const [agent, setAgent] = useState<Agent>(found.find((each) => each !== author) ?? found[0] ?? "claude");
  const options = AGENTS.map((value) => ({
    value,
    label: found.includes(value) ? programName(value) : `${programName(value)} (not found)`,
  }));
  return (
    <OrderDialog
      title={`A second opinion on ${subject.taskKey}`}
      label={`Ask ${programName(agent)}`}
      kind="launch"
      {...{ computer, dispatcher, onClose }}
      onSubmit={() => dispatcher.dispatch({ type: "second_opinion", ...subject, agent }, onClose)}
    >
      <p>
        A fresh agent on {computer.name} reads the task, the diff and the checks' results. It is not shown this report,
        and cannot change the work.
      </p>
      <Select<Agent> label="Reviewer" options={options} value={agent} onChange={setAgent} />
    </OrderDialog>
  );
}

export function AskOpinion(props: AskProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={<ScanSearch />} onClick={() => setOpen(true)}>
        Get a second opinion
      </Button>
      {isOpen && <AskDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
