/** Puts the relay's parts together and sets them going. */
import { rmSync } from "node:fs";
import { act } from "./actions/act.ts";
import { leavePairing, reviewTrust } from "./actions/trust.ts";
import { Channels } from "./channels/channels.ts";
import { TerminalChannels } from "./channels/terminal-channels.ts";
import { programLine } from "./installation.ts";
import { checkRequest } from "./launches/check-launch.ts";
import { Launcher } from "./launches/launcher.ts";
import { CloudClock } from "./link/cloud-clock.ts";
import { CloudLink } from "./link/cloud-link.ts";
import { Describer } from "./link/describer.ts";
import { Outbox, readOutboxId } from "./link/outbox.ts";
import { OutboxSender } from "./link/outbox-sender.ts";
import { recoverHandBacks } from "./mcp/run-tool.ts";
import { createSessionServer } from "./mcp/session-server.ts";
import { CommandDispatcher } from "./policy/command-dispatcher.ts";
import { JobRunner } from "./policy/job-runner.ts";
import { Ledger } from "./policy/ledger.ts";
import { LinkedBrowsers } from "./policy/linked-browsers.ts";
import { notifyOf } from "./policy/notify.ts";
import { Proofs } from "./policy/proofs.ts";
import { Requests } from "./policy/requests.ts";
import { messageOf } from "./printable.ts";
import { Environments } from "./programs/environment.ts";
import { changesReporter } from "./review/report-changes.ts";
import { SessionEvents } from "./sessions/events.ts";
import { Meter } from "./sessions/meter.ts";
import { Processes } from "./sessions/processes.ts";
import { Prompts } from "./sessions/prompts.ts";
import { Questions } from "./sessions/questions.ts";
import { SessionRecords } from "./sessions/records.ts";
import type { Log } from "./store/log.ts";
import { notPaired, pairingFile } from "./store/pairing.ts";
import type { Paths } from "./store/paths.ts";
import { ProjectFolders } from "./store/project-folders.ts";
import { Settings } from "./store/settings.ts";
import { Repositories } from "./worktrees/repositories.ts";
import { Setups } from "./worktrees/setups.ts";

/** Soon after waking, so that requests expire on time. */
const CLOCK_CHECK_MILLISECONDS = 10_000;
/** Keeps `commands/` small on a link that never drops. */
const SWEEP_MILLISECONDS = 60 * 60_000;

/** Each part names, with `Pick`, the others that it uses. */
export interface Relay {
  paths: Paths;
  /** The line that runs the `handback` command for this relay. */
  program: string;
  log: Log;
  settings: Settings;
  projects: ProjectFolders;
  repositories: Repositories;
  setups: Setups;
  records: SessionRecords;
  events: SessionEvents;
  browsers: LinkedBrowsers;
  environments: Environments;
  clock: CloudClock;
  outboxSender: OutboxSender;
  link: CloudLink;
  channels: Channels;
  terminals: TerminalChannels;
  describer: Describer;
  processes: Processes;
  launcher: Launcher;
  questions: Questions;
  prompts: Prompts;
  meter: Meter;
  ledger: Ledger;
  proofs: Proofs;
  runner: JobRunner;
  requests: Requests;
  dispatcher: CommandDispatcher;
}

async function assemble(paths: Paths, log: Log): Promise<Relay> {
  const clock = new CloudClock(paths, log);
  const now = (): number => clock.now();
  const outbox = new Outbox(paths, await readOutboxId(paths), log);
  const records = new SessionRecords(paths, log);
  const outboxSender = new OutboxSender(outbox, now);
  outboxSender.withholds = (sessionId) => records.isOfEndedPairing(sessionId);
  const link = new CloudLink(outbox.id, outboxSender, clock, log);
  const projects = new ProjectFolders(paths);
  const environments = new Environments(process.env, log);
  const basics = {
    paths,
    program: programLine(paths.home),
    log,
    settings: new Settings(paths),
    projects,
    repositories: new Repositories({ paths, projects, environments, log }),
    setups: new Setups(paths),
    records,
    events: new SessionEvents({ records, log }),
    browsers: new LinkedBrowsers(paths, now),
    environments,
    clock,
    outboxSender,
    link,
  };
  const ledger = new Ledger(paths, log);
  const proofs = new Proofs(basics, now);
  const runner = new JobRunner({ ...basics, ledger, act: (job, wasInterrupted) => act(relay, job, wasInterrupted) });
  const requests = new Requests({
    ...basics,
    ledger,
    proofs,
    runner,
    checkRequest: (action) => checkRequest(basics, action),
  });
  const parts = {
    ...basics,
    proofs,
    runner,
    requests,
    questions: new Questions(basics),
    prompts: new Prompts(basics),
  };
  const processes = new Processes(parts, (request, signal) => serveMcp(request, signal));
  const meter = new Meter({ ...parts, processes });
  const channels = new Channels(link, log);
  const relay: Relay = {
    ...parts,
    ledger,
    processes,
    meter,
    channels,
    terminals: new TerminalChannels(paths, channels, log),
    describer: new Describer(parts),
    launcher: new Launcher({ ...parts, processes, meter }),
    dispatcher: new CommandDispatcher({ ...parts, ledger }),
  };
  const serveMcp = createSessionServer(relay);
  return relay;
}

/** The caller must hold this home's socket, so that no other relay uses its files. */
export async function startRelay(paths: Paths, log: Log): Promise<Relay> {
  const relay = await assemble(paths, log);
  const { link, dispatcher, describer, runner, requests, environments, repositories } = relay;
  const logFault = (error: unknown): void => log(messageOf(error));
  // A damaged file stops the relay now, in front of whoever started it, and not at the first launch.
  relay.settings.list();
  relay.projects.list();
  // The secrets in these pages went with the relay that made them.
  rmSync(paths.links, { recursive: true, force: true });
  // So did the readers of these diffs.
  rmSync(paths.reviews, { recursive: true, force: true });
  reviewTrust(relay);
  const { events } = relay;
  events.subscribe(relay.questions);
  events.subscribe(relay.prompts);
  events.subscribe(relay.meter);
  events.subscribe(changesReporter(relay));
  events.subscribe({
    name: "environment",
    on: { ended: (_, end) => (end.hasFailed ? environments.forget() : undefined) },
  });
  events.resume();
  recoverHandBacks(relay);
  // What a tool call was launching has no job to take it up again.
  const cutShort = relay.records.withProcess("launching").filter(({ commandId }) => !relay.ledger.find(commandId));

  link.on("command", (command, pairing) => void dispatcher.receive(command, pairing));
  link.on("up", () => {
    describer.describe();
    void describer.rescan();
    relay.prompts.tellAgain();
    runner.finishInterrupted().catch(logFault);
    try {
      requests.review();
      requests.tellAll();
    } catch (error) {
      logFault(error);
    }
  });
  setInterval(() => relay.clock.hasSlipped() && link.askTime(), CLOCK_CHECK_MILLISECONDS).unref();
  setInterval(() => {
    relay.clock.raiseFloor();
    if (link.connection) runner.finishInterrupted().catch(logFault);
  }, SWEEP_MILLISECONDS).unref();
  link.on("pairingChanged", () => leavePairing(relay));
  requests.on("opened", (request) => {
    environments
      .general()
      .then((environment) => notifyOf(request, environment))
      .catch(logFault);
  });
  repositories.on("changed", () => describer.describe());
  await Promise.all([relay.processes.adopt(), describer.rescan(), repositories.follow()]);
  for (const record of cutShort.filter(({ process }) => process === "launching")) {
    relay.processes.reportUnstarted(record, "The relay restarted in the middle of the launch. Start it again.");
  }

  const pairing = pairingFile(paths).read();
  if (!pairing) {
    log(notPaired(paths));
    leavePairing(relay);
  }
  link.follow(pairing);
  return relay;
}
