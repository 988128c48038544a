/** Finds and ends everything that a session started, including what has left its terminal or lost its parent. */
import { execFile } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { SESSION_VARIABLE } from "./contract.ts";

/** Time for an agent to save its conversation before it is killed. */
const GRACE_MILLISECONDS = 3000;
/** A process stuck in the kernel outlasts any signal. */
const GIVE_UP_MILLISECONDS = 6000;
/** Each check reads every process of the computer, so they grow rarer while one takes its time. */
const CHECK_MILLISECONDS = { first: 30, longest: 250 };

const run = promisify(execFile);

interface Listed {
  pid: number;
  parent: number;
  /** The leader of its session on Linux, of its process group elsewhere. */
  leader: number;
  environment: string;
}

async function listFromProc(): Promise<Listed[]> {
  const listed: Listed[] = [];
  const read = (pid: string, file: string): Promise<string> =>
    readFile(`/proc/${pid}/${file}`, "latin1").catch(() => "");
  for (const pid of (await readdir("/proc")).filter((name) => /^\d+$/.test(name))) {
    const [stat, environment] = await Promise.all([read(pid, "stat"), read(pid, "environ")]);
    const [state, parent, , leader] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (state && state !== "Z") {
      listed.push({ pid: Number(pid), parent: Number(parent), leader: Number(leader), environment });
    }
  }
  return listed;
}

async function listFromPs(): Promise<Listed[]> {
  const { stdout } = await run("/bin/ps", ["-xEww", "-o", "pid=,ppid=,pgid=,state=,command="], { maxBuffer: Infinity });
  return [...stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ](.*)$/gm)].map(([, pid, parent, leader, rest]) => ({
    pid: Number(pid),
    parent: Number(parent),
    leader: Number(leader),
    environment: rest ?? "",
  }));
}

async function findMembers(id: string, leader: number | undefined, known: Set<number>): Promise<Set<number>> {
  const all = await (process.platform === "linux" ? listFromProc() : listFromPs());
  const mark = `${SESSION_VARIABLE}=${id}`;
  const direct = all.filter((one) => known.has(one.pid) || one.leader === leader || one.environment.includes(mark));
  const members = new Set(direct.map(({ pid }) => pid));
  for (const member of members) {
    for (const child of all.filter(({ parent }) => parent === member)) members.add(child.pid);
  }
  return members;
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended by itself, or now belongs to another user.
  }
}

/** `leader` is the process that the keeper spawned. It is left out once its number may have been given to another. */
export async function endProcesses(id: string, leader?: number): Promise<void> {
  if (process.platform === "win32") {
    if (leader) await run("taskkill", ["/PID", String(leader), "/T", "/F"]).catch(() => undefined);
    return;
  }
  const began = performance.now();
  let asked = new Set<number>();
  let pause = CHECK_MILLISECONDS.first;
  while (performance.now() - began < GIVE_UP_MILLISECONDS) {
    const members = await findMembers(id, leader, asked);
    if (members.size === 0) return;
    for (const pid of members) {
      if (performance.now() - began > GRACE_MILLISECONDS) signal(pid, "SIGKILL");
      else if (!asked.has(pid)) signal(pid, "SIGTERM");
    }
    asked = members;
    await sleep(pause);
    pause = Math.min(pause * 2, CHECK_MILLISECONDS.longest);
  }
}
