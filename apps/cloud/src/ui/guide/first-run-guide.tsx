/** The checklist that leads to the first report. Only the step that is due shows what to do. */
import { clsx } from "clsx";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { dismissFirstRunAction } from "../../app/_actions/accounts.ts";
import { SuggestedChecks } from "../checks/suggested-checks.tsx";
import { folderOn } from "../computers/computer.ts";
import { ActionButton } from "../kit/action-button.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { Gauge } from "../kit/gauge.tsx";
import { ButtonLink } from "../kit/link.tsx";
import { ExampleTask } from "./example-task.tsx";
import { type GuideAction, type GuideState, guideSteps, projectWithFolder } from "./guide-steps.ts";

function StepAction({ action, workspaceId }: { action: GuideAction; workspaceId: string }): ReactNode {
  if ("command" in action) return <CopyLine text={action.command} />;
  if ("exampleIn" in action) return <ExampleTask workspaceId={workspaceId} project={action.exampleIn} />;
  return (
    <ButtonLink href={action.href} variant="primary">
      {action.label}
    </ButtonLink>
  );
}

export function FirstRunGuide({ workspaceId, ...state }: GuideState & { workspaceId: string }): ReactNode {
  const steps = guideSteps(state);
  const due = steps.find(({ isDone }) => !isDone);
  const done = steps.filter(({ isDone }) => isDone).length;
  const project = projectWithFolder(state);
  const computer = project && state.computers.find((one) => folderOn(one, project.id));
  return (
    <div className="mx-auto w-full max-w-xl px-4 py-6 md:py-10">
      <section aria-label="First steps" className="card">
        <header className="flex items-center gap-3 border-b py-2 pr-2 pl-4">
          <h2 className="mr-auto font-semibold text-base">First steps</h2>
          <Gauge share={done / steps.length} className="w-12" />
          <span className="text-muted text-xs tabular-nums">
            {done} of {steps.length}
          </span>
          <ActionButton label="Dismiss" variant="quiet" action={dismissFirstRunAction.bind(null, {})} />
        </header>
        <ol className="py-2">
          {steps.map((step, index) => (
            <li key={step.title} aria-current={step === due ? "step" : undefined} className="flex gap-3 px-4 py-2">
              {step.isDone ? (
                <Check role="img" aria-label="Done" className="size-5 rounded-full bg-good stroke-3 p-1 text-surface" />
              ) : (
                <span
                  className={clsx(
                    "grid size-5 shrink-0 place-items-center rounded-full border text-xs",
                    step === due ? "border-accent text-accent" : "border-edge text-muted",
                  )}
                >
                  {index + 1}
                </span>
              )}
              <div className="min-w-0 flex-1">
                <h3 className={step === due ? "font-semibold" : "text-muted"}>{step.title}</h3>
                {step === due && (
                  <div className="mt-0.5 mb-1 space-y-2.5">
                    <p className="text-muted">{step.text}</p>
                    {step.action && <StepAction action={step.action} workspaceId={workspaceId} />}
                  </div>
                )}
              </div>
            </li>
          ))}
        </ol>
        <div className="border-t px-4 py-2 empty:hidden">
          {project && computer && <SuggestedChecks project={project} computer={computer} />}
        </div>
      </section>
    </div>
  );
}
