// A hosted agent that writes tasks and starts them, and an owner who queues others. It keeps its own record of what they were told.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Cluster, comesTrue } from "./cluster.ts";

const IS_FULL = /launches are already waiting/;
const IS_TAKEN = /^(Started session|Sent to)/;
/** The call failed in a way that leaves open whether it took effect. */
const IS_IN_DOUBT = /^Thrown|could not complete/;

export interface WorkedTask {
  key: string;
  title: string;
  /** Requests to start it that may have been stored without an answer. */
  startsInDoubt: number;
  lastAnswer?: string;
  isQueued?: boolean;
}

export class Workload {
  /** Those whose creation was acknowledged. Each is started or queued too. */
  readonly tasks: WorkedTask[] = [];
  /** The answers to calls that had to be made again. */
  readonly failures: string[] = [];
  private readonly cluster: Cluster;

  constructor(cluster: Cluster) {
    this.cluster = cluster;
  }

  has(key: string): boolean {
    return this.tasks.some((task) => task.key === key);
  }

  /** Resolves once a computer has the start, or the server holds it for one. */
  async addTask(computer: number): Promise<WorkedTask> {
    const task = await this.create();
    this.tasks.push(task);
    await this.start(task, computer);
    return task;
  }

  /** Queues tasks that each wait for the one before. Resolves once the computer has the approval. */
  async addChain(computer: number, length: number): Promise<void> {
    const keys: string[] = [];
    while (keys.length < length) {
      const task = await this.create({ waits_for: keys.slice(-1) });
      this.tasks.push({ ...task, isQueued: true });
      keys.push(task.key);
    }
    const { run } = this.cluster.computers[computer];
    await comesTrue(async () => {
      const added = await run(["queue", "add", ...keys, "--json"]);
      if (added.code === 0) return true;
      this.failures.push(`queue add: ${added.stderr}`);
      await sleep(1000);
      // The approval may have been stored although its answer was lost.
      const listed = await run(["queue", "list", "--json"]);
      const isListed = listed.code === 0 && JSON.parse(listed.stdout).entries.some(({ key }) => key === keys[0]);
      return isListed || this.cluster.notes().some(({ task }) => task === keys[0]);
    });
  }

  private async call(name: string, input: object) {
    const result = await this.cluster.hosted
      .attempt(name, input)
      .catch((error) => ({ isError: true, text: `Thrown: ${error}` }));
    if (result.isError && !IS_FULL.test(result.text)) this.failures.push(`${name}: ${result.text}`);
    if (result.isError) await sleep(300);
    return result;
  }

  /** Each try has its own title, since one that got no answer may have been stored. */
  private async create(fields: object = {}): Promise<WorkedTask> {
    let task: WorkedTask | undefined;
    await comesTrue(async () => {
      const title = randomUUID();
      const { isError, text } = await this.call("create_task", { project: "DEV", title, ...fields });
      if (!isError) task = { key: /DEV-\d+/.exec(text)[0], title, startsInDoubt: 0 };
      return task;
    });
    if (!task) throw new Error(`No task could be made. ${this.failures.at(-1)}`);
    return task;
  }

  private async start(task: WorkedTask, first: number): Promise<void> {
    const { computers, notes } = this.cluster;
    let turn = first;
    const tryOnce = async () => {
      const hasRun = () => notes().some((note) => note.task === task.key);
      if (task.startsInDoubt > 0 && hasRun()) return true;
      const computer = computers[turn % computers.length].name;
      const { isError, text } = await this.call("start_session", { task: task.key, computer });
      task.lastAnswer = text;
      if (IS_IN_DOUBT.test(text)) task.startsInDoubt += 1;
      else if (IS_FULL.test(text)) turn += task.startsInDoubt > 0 ? 0 : 1;
      else if (!isError && !IS_TAKEN.test(text)) this.failures.push(`start_session: ${text}`);
      // Any other refusal says that an earlier try got through. If none did, the task counts as never started.
      return !IS_IN_DOUBT.test(text) && !IS_FULL.test(text);
    };
    // On a slow machine other tasks can take every free place for minutes, so it asks for as long as any agent gets on.
    let noted: number;
    do noted = notes().length;
    while (!(await comesTrue(tryOnce)) && notes().length > noted);
  }
}
