// What the scripted model does with each conversation of the demo. Every report says that it is scripted.
import { LIMITS } from "@handback/protocol/limits";
import { excerpt } from "@handback/protocol/wording";
import type { Script } from "../support/model/scripted-model.ts";
import type { HandBack, Sample } from "./sample.ts";
import { SAMPLES } from "./samples.ts";
import { Work } from "./work.ts";

const FOR_REAL = "For a real agent, run `npm start`.";
const UNSCRIPTED: HandBack = {
  outcome: "blocked",
  summary: `No model read this task, and nothing was changed: the demo has scripts only for its own tasks. ${FOR_REAL}`,
};

async function revise(work: Work, { revision }: Sample, request: string): Promise<HandBack> {
  if (!revision) return { summary: `Your reply arrived, but the script has no change prepared. ${FOR_REAL}` };
  await work.plan("Make the prepared change", "Run the tests", "Commit");
  await work.copy(revision.files);
  await work.tick();
  const passes = await work.run("node --test");
  await work.tick();
  const isNew = await work.commit(revision.subject);
  await work.tick();
  return {
    outcome: passes ? "done" : "partial",
    summary: isNew
      ? `Your reply arrived. A script cannot follow it, so it made the change that it had prepared: ${revision.subject}.`
      : `Your reply arrived, but the script has no further change prepared. ${FOR_REAL}`,
    details: `A real agent would have worked from this:\n\n${excerpt(request, LIMITS.summary).replace(/^/gm, "> ")}`,
    verify: ["Run `node --test`."],
  };
}

async function doTask(work: Work, key: string): Promise<void> {
  const brief = await work.call("start_task");
  const sample = SAMPLES[key];
  const request = new RegExp(`^The user (?:reviewed|answered) .*\\n([\\s\\S]*?)\\n\\n${key}: `).exec(brief)?.[1];
  // A question that went unanswered left no work to revise.
  const isRevision = request !== undefined && !/^Last report: blocked/m.test(brief);
  let handBack = UNSCRIPTED;
  if (sample?.play) handBack = isRevision ? await revise(work, sample, request) : await sample.play(work);
  await finish(work, sample, handBack);
}

async function finish(work: Work, sample: Sample | undefined, handBack: HandBack): Promise<void> {
  const { unmet = {}, summary, ...rest } = handBack;
  const items = handBack.outcome === "blocked" ? [] : sample.task.done_when;
  await work.call("finish_task", {
    outcome: Object.values(unmet).some(Boolean) ? "partial" : "done",
    summary: `Scripted demo: ${summary}`,
    criteria: items.map((item, place) => ({
      item,
      verdict: unmet[place] ? "not_met" : "met",
      note: unmet[place] || undefined,
    })),
    ...rest,
  });
}

export function demoScript(pace: number): Script {
  return async (agent) => {
    const key = /^Work on Handback task (\S+) /m.exec(agent.firstMessage)?.[1];
    const sample = SAMPLES[key];
    async function play(doing: Promise<void>): Promise<void> {
      const ending = await doing.then(
        () => "The work is handed back.",
        (error) => `The script cannot go on. Start the task again. (${error.message})`,
      );
      await agent.say(`Scripted demo: ${ending}`);
    }
    if (key) await play(doTask(new Work(agent, key, pace), key));
    while (sample?.mend && (await agent.nextMessage()).includes("Handback ran the project's checks")) {
      const work = new Work(agent, key, pace);
      await play(sample.mend(work).then((handBack) => finish(work, sample, handBack)));
    }
    while (true) await agent.say(`Scripted demo: this is the real Claude Code, but no model reads this. ${FOR_REAL}`);
  };
}
