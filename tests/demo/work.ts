// The moves that a demo script is written in. Each is a real tool call by Claude Code.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Agent } from "../support/model/conversation.ts";
import { sampleFiles } from "./sample-files.ts";

export class Work {
  private steps: string[] = [];
  private stepsDone = 0;
  private folder: string | undefined;

  constructor(
    private readonly agent: Agent,
    private readonly task: string,
    /** Milliseconds for each step of a plan, so that a person can follow it. */
    private readonly pace: number,
  ) {}

  /** Calls a Handback tool on this task. Throws if it refuses. */
  async call(tool: string, input: object = {}): Promise<string> {
    const { text, isError } = await this.agent.callTool(tool, { task: this.task, ...input });
    if (isError) throw new Error(text);
    return text;
  }

  plan(...steps: string[]): Promise<void> {
    this.steps = steps;
    return this.report();
  }

  /** Ticks off the plan's next step. */
  tick(message?: string): Promise<void> {
    this.stepsDone += 1;
    return this.report(message);
  }

  /** The user's answer, or undefined if the question was closed without one. */
  async ask(question: string): Promise<string | undefined> {
    let input: object = { question };
    while (true) {
      const { text } = await this.agent.callTool("ask_user", { task: this.task, ...input });
      const ask = /^No answer yet to question (\w+)/.exec(text)?.[1];
      if (!ask) return /^The user answered .*\n([\s\S]*)/.exec(text)?.[1];
      input = { ask };
    }
  }

  /** Ends the turn without handing back, and waits to be spoken to. */
  async goQuiet(words: string): Promise<void> {
    await this.agent.say(`Scripted demo: ${words}`);
    await this.agent.nextMessage();
  }

  /** Whether it was allowed, and succeeded. */
  async run(command: string): Promise<boolean> {
    return !(await this.agent.runCommand(command)).isError;
  }

  async read(path: string): Promise<void> {
    await this.agent.callTool("Read", { file_path: await this.locate(path) });
  }

  async write(path: string, content: string): Promise<void> {
    const file = await this.locate(path);
    // Claude Code overwrites only what it has read.
    if (existsSync(file)) await this.read(path);
    const { text, isError } = await this.agent.callTool("Write", { file_path: file, content });
    if (isError) throw new Error(text);
  }

  /** Writes the files of a folder in `sample/`. */
  async copy(name: string): Promise<void> {
    for (const [path, content] of Object.entries(sampleFiles(name))) await this.write(path, content);
  }

  /** False if there was nothing to commit. */
  commit(subject: string): Promise<boolean> {
    return this.run(`git add --all && git commit --message "${subject}"`);
  }

  private async report(message?: string): Promise<void> {
    const plan = this.steps.map((step, place) => ({ step, done: place < this.stepsDone }));
    await this.call("report_progress", { plan, message });
    if (this.stepsDone < plan.length) await sleep(this.pace);
  }

  private async locate(path: string): Promise<string> {
    this.folder ??= (await this.agent.runCommand("pwd")).text.trim();
    return join(this.folder, path);
  }
}
