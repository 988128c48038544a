/** What all of a task's sessions have used. */
import { isUsed, type Usage } from "@handback/protocol/sessions/usage";
import { count } from "@handback/protocol/wording";
import type { ReactNode } from "react";
import type { Context } from "../../core/context.ts";
import { getTaskUsage } from "../../core/usage/get-usage.ts";
import { Fact, Facts } from "../kit/list.tsx";
import { Section } from "../kit/page.tsx";
import { MEASURES } from "./measures.ts";

interface TaskUsageProps {
  ctx: Context;
  taskId: string;
  /** The current session's, which the page has already. If that is all there is, it is not said twice. */
  shown: Usage | null | undefined;
}

export async function TaskUsage({ ctx, taskId, shown }: TaskUsageProps): Promise<ReactNode> {
  const { usage, sessions } = await getTaskUsage(ctx, taskId);
  if (!isUsed(usage) || (shown && sessions === 1)) return null;
  return (
    <Section title="Usage" hint={`The whole task, over ${count(sessions, "session")}.`}>
      <Facts>
        {MEASURES.map(({ name, of, format }) => (
          <Fact key={name} name={name}>
            {format(of(usage))}
          </Fact>
        ))}
      </Facts>
    </Section>
  );
}
