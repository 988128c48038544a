/** Runs a project's checks in a folder, one after another, and only a few at a time on the whole computer. */
import { randomUUID } from "node:crypto";
import type { CheckResult, CheckRun } from "@handback/protocol/checks/results";
import pLimit from "p-limit";
import type { Environment } from "../agents/adapter.ts";
import type { KeepAwake } from "../awake/keep-awake.ts";
import type { Clock } from "../link/cloud-clock.ts";
import { messageOf } from "../printable.ts";
import { type ComparisonParts, targetFolderOf } from "../review/comparison.ts";
import type { SessionRecord } from "../sessions/records.ts";
import type { Log } from "../store/log.ts";
import { requireProject } from "../store/project-folders.ts";
import type { Check } from "../store/project-settings.ts";
import { environmentIn } from "../worktrees/environment.ts";
import { Output, Outputs } from "./output.ts";
import { endLeftChecks, runLine } from "./run-line.ts";

/** A test suite uses every core by itself. With two, one that hangs does not hold up all others. */
const CHECKS_AT_ONCE = 2;

export type RunnerParts = ComparisonParts &
  Parameters<typeof environmentIn>[0] & { clock: Clock; keepAwake: Pick<KeepAwake, "review">; log: Log };

export interface Place {
  record: SessionRecord;
  /** The session's folder, or its counterpart in another checkout. */
  folder: string;
  signal: AbortSignal;
}

export interface RunRequest extends Place {
  tree: string | null;
  /** Called with the whole run at each change, from all waiting to its result. */
  onChange?: (run: CheckRun) => void;
  /** A run that has been announced, whose id and rounds this one keeps. */
  planned?: CheckRun;
}

export class Runner {
  readonly outputs: Outputs;
  private readonly places = pLimit(CHECKS_AT_ONCE);
  private readonly leftEnded: Promise<void>;

  constructor(private readonly parts: RunnerParts) {
    this.outputs = new Outputs(parts.paths);
    this.leftEnded = endLeftChecks(parts.paths).catch((error: unknown) => parts.log(messageOf(error)));
  }

  isBusy(): boolean {
    return this.places.activeCount + this.places.pendingCount > 0;
  }

  /** Only this computer's own settings say what runs. */
  checksOf({ project }: SessionRecord): Check[] {
    return this.parts.projects.find(project.id)?.checks ?? [];
  }

  plan(record: SessionRecord): CheckRun {
    return {
      id: randomUUID(),
      tree: null,
      startedAt: Math.round(this.parts.clock.now()),
      checks: this.checksOf(record).map(({ name }) => ({ name, result: "waiting" })),
      isStale: false,
      rounds: 0,
      isMending: false,
    };
  }

  /** Keeps the output under the run's id. When `signal` fires, it ends the check's processes and then throws. */
  async runIn({ tree, onChange, planned, ...place }: RunRequest): Promise<CheckRun> {
    const { sessionId } = place.record;
    const fresh = this.plan(place.record);
    let run = { ...(planned ?? fresh), tree, checks: fresh.checks };
    const update = (changed: CheckResult): void => {
      run = { ...run, checks: run.checks.map((each) => (each.name === changed.name ? changed : each)) };
      onChange?.(run);
    };
    const all = this.checksOf(place.record).map((check) => {
      const outputName = { sessionId, runId: run.id, name: check.name };
      return { check, outputName, output: this.outputs.open(outputName) };
    });
    try {
      onChange?.(run);
      for (const { check, outputName, output } of all) {
        const result = await this.runOne(place, check, output, () => update({ name: check.name, result: "running" }));
        this.outputs.close(outputName);
        update(result);
      }
      this.outputs.saveResults(sessionId, run);
      return run;
    } finally {
      for (const { outputName } of all) this.outputs.close(outputName);
      this.outputs.keepOnly((id) => this.parts.records.get(id) !== undefined);
    }
  }

  async runOne(place: Place, { name, line }: Check, output = new Output(), onStart?: () => void): Promise<CheckResult> {
    const { record, folder, signal } = place;
    await this.leftEnded;
    const release = await this.takePlace(signal);
    try {
      onStart?.();
      const project = requireProject(this.parts, record.project);
      const environment = await this.environmentFor(folder, targetFolderOf(project, record), output);
      const minutes = project["check-timeout"];
      return { name, ...(await runLine(this.parts.paths, { line, folder, environment, minutes, output, signal })) };
    } catch (error) {
      signal.throwIfAborted();
      output.note(`It could not be started in ${folder}. ${messageOf(error)}`);
      return { name, result: "failed", cause: "unstarted" };
    } finally {
      release();
    }
  }

  private async environmentFor(folder: string, usersFolder: string, output: Output): Promise<Environment> {
    const { environment, remarks } = await environmentIn(this.parts, { folder, usersFolder });
    for (const remark of remarks) output.note(remark);
    return environment;
  }

  /** Gives the function that frees the place. A check that is called off leaves the queue at once. */
  private takePlace(signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leave = (): void => reject(signal.reason);
      signal.addEventListener("abort", leave);
      void this.places(async () => {
        signal.removeEventListener("abort", leave);
        this.parts.keepAwake.review();
        if (!signal.aborted) await new Promise<void>((release) => resolve(release));
      });
    });
  }
}
