/** The steps from a new account to its first report: which are done, and what to do about each. */
import { hasHandedBack, isActive } from "@handback/protocol/sessions/vocabulary";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { FirstRunProgress } from "../../core/guide/first-run.ts";
import { commandLine, folderOn } from "../computers/computer.ts";
import type { Paths } from "../paths.ts";

export interface GuideState extends FirstRunProgress {
  paths: Paths;
  computers: readonly ComputerView[];
  projects: readonly { id: string; key: string; name: string }[];
}

export type GuideAction = { label: string; href: string } | { command: string } | { exampleIn: string };

export interface GuideStep {
  title: string;
  isDone: boolean;
  text: string;
  /** Left out where it depends on an earlier step. */
  action?: GuideAction | undefined;
}

function computerStep({ computers, paths }: GuideState): GuideStep {
  // A computer describes itself when it first connects, so one that is asleep now still counts.
  const isDone = computers.some(({ online, description }) => online || description);
  const step = { title: "Connect a computer", isDone };
  const [paired] = computers;
  if (paired) {
    const text = `${paired.name} is paired, but offline. Run this there:`;
    return { ...step, text, action: { command: commandLine(paired, "run") } };
  }
  const text = "Agents run on your own computers, with your own code and tools. Pairing one takes two pasted lines.";
  return { ...step, text, action: { label: "Go to Computers", href: paths.computers } };
}

function agentStep({ computers }: GuideState): GuideStep {
  const name = (computers.find(({ online }) => online) ?? computers[0])?.name;
  return {
    title: "Install an agent",
    isDone: computers.some(({ description }) => description?.agents.length),
    text: `${name} has none of Claude Code, Codex, Copilot and Pi. Install one there and sign in to it, and it is found within a minute. For Claude Code:`,
    action: { command: "npm install -g @anthropic-ai/claude-code" },
  };
}

export function projectWithFolder({ projects, computers }: GuideState): GuideState["projects"][number] | undefined {
  return projects.find(({ id }) => computers.some((computer) => folderOn(computer, id)));
}

function projectStep(state: GuideState): GuideStep {
  const { paths } = state;
  const [project] = state.projects;
  const isDone = projectWithFolder(state) !== undefined;
  if (project && !isDone) {
    const action = { label: "Set its folder", href: paths.folders(project.key) };
    const text = "Agents need to know where its code is on your computer.";
    return { title: `Give ${project.name} a folder`, isDone, text, action };
  }
  const text = "A project is a list of tasks, and the folder on your computer where agents work on them.";
  return { title: "Add your first project", isDone, text, action: { label: "Add a project", href: paths.newProject } };
}

function taskSteps(state: GuideState): GuideStep[] {
  const { paths, session, openTask, hasWorked } = state;
  const project = projectWithFolder(state);
  const isBack = session !== null && hasHandedBack(session.state);
  const task = session?.task?.key ?? openTask;
  const open = (label: string): GuideAction | undefined => (task ? { label, href: paths.task(task) } : undefined);
  const ended = session &&
    !isBack &&
    !isActive(session.state) && {
      text: `The session on ${task} ended without a report. Its page says why.`,
      action: open("Open the task"),
    };
  return [
    {
      title: "Write your first task",
      isDone: Boolean(task),
      text: "Say what should be done, and how you will know that it is. For example:",
      action: project && { exampleIn: project.key },
    },
    {
      title: "Hand it to an agent",
      isDone: session !== null,
      text: `Press Start on ${task}. In a git repository the agent gets a worktree of its own, so your files stay as they are.`,
      action: open("Open the task"),
    },
    {
      title: "Let it trust the folder",
      isDone: hasWorked || (session?.state === "running" && session.activity !== "waiting_trust"),
      text:
        session?.activity === "waiting_trust"
          ? "The agent has not worked in this folder before, and asks whether to trust it. Answer in its terminal."
          : "The agent is starting. In a folder that is new to it, it first asks in its terminal whether to trust it.",
      action: open("Open its terminal"),
      ...ended,
    },
    {
      title: "Review what comes back",
      isDone: false,
      text: isBack
        ? "Its report is in. Mark the task done, or send it back with changes."
        : "The agent has the task. Its questions and its report will show up in this Inbox.",
      action: open(isBack ? "Read the report" : "Watch it work"),
      ...ended,
    },
  ];
}

export function guideSteps(state: GuideState): GuideStep[] {
  return [computerStep(state), agentStep(state), projectStep(state), ...taskSteps(state)];
}
