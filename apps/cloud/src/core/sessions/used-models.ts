/** The models that a person's recent sessions ran with, for Start to offer. */
import type { Environment } from "@handback/protocol/sessions/environment";
import { MODEL_NAME } from "@handback/protocol/tasks/models";
import type { Agent } from "@handback/protocol/tasks/vocabulary";
import type { Work } from "../context.ts";

/** Weeks of work, and few enough to read for each page. */
const SESSIONS_READ = 100;
/** They fit a line or two on a phone. */
const MODELS_OFFERED = 5;

/** The latest first. A session that chose none counts with the model that its transcript named. */
export async function listUsedModels({ db, actor, workspaceId }: Work, agent: Agent): Promise<string[]> {
  const sessions = await db.session.findMany({
    where: { workspaceId, userId: actor.userId },
    select: { agent: true, state: true, model: true, environment: true },
    orderBy: { createdAt: "desc" },
    take: SESSIONS_READ,
  });
  const names = sessions
    // A start may have failed because of its model's name.
    .filter((session) => session.agent === agent && session.state !== "failed" && session.state !== "starting")
    .map((session) => {
      const environment = session.environment as Environment | null;
      return session.model ?? (environment?.source === "transcript" ? environment.model : null) ?? "";
    });
  return [...new Set(names)].filter((name) => MODEL_NAME.test(name)).slice(0, MODELS_OFFERED);
}
