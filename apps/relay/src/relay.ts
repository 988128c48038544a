/** Puts the relay's parts together and sets them going. No other file knows them all. */

import { rmSync } from "node:fs";
import { type ActionHandlers, act } from "./actions/act.ts";
import { checkActions } from "./actions/checks.ts";
import { conversationActions } from "./actions/conversation.ts";
import { checkApproval, queueActions } from "./actions/queue.ts";
import { reviewActions, settleLeftMerges } from "./actions/review.ts";
import { sessionActions } from "./actions/sessions.ts";
import { reviewTrust, trustActions } from "./actions/trust.ts";
import { worktreeActions } from "./actions/worktrees.ts";
import { appWatcher, runningApps, stopAppsWithoutFolder } from "./apps/watch-apps.ts";
import { KeepAwake } from "./awake/keep-awake.ts";
import { Channels } from "./channels/channels.ts";
import { TerminalChannels } from "./channels/terminal-channels.ts";
import { Checks } from "./checks/checks.ts";
import { MergeQueue } from "./checks/merge-queue.ts";
import { removeLeftTrials } from "./checks/trial-checkout.ts";
import type { ControlMethods } from "./control/contract.ts";
import { controlHandlers } from "./control/handlers.ts";
import { watchForMessage } from "./conversations/find-message.ts";
import { ImageSender } from "./images/image-sender.ts";
import { programLine } from "./installation.ts";
import type { Handlers } from "./ipc/peer.ts";
import { checkRequest } from "./launches/check-launch.ts";
import { removeLeftFiles } from "./launches/launch-files.ts";
import { Launcher } from "./launches/launcher.ts";
import { followMovedSessions } from "./launches/moved-sessions.ts";
import { CloudClock } from "./link/cloud-clock.ts";
import { CloudLink } from "./link/cloud-link.ts";
import { Describer } from "./link/describer.ts";
import { Outbox, readOutboxId } from "./link/outbox.ts";
import { OutboxSender } from "./link/outbox-sender.ts";
import { runLocalTool } from "./mcp/forward-tool.ts";
import { recoverHandBacks } from "./mcp/queued-tools.ts";
import { runTool } from "./mcp/run-tool.ts";
import { createSessionServer } from "./mcp/session-server.ts";
import { lateAnswers } from "./messages/late-answers.ts";
import { followSessions, Mailbox } from "./messages/mailbox.ts";
import { readAssignment } from "./opinions/assignment.ts";
import { Opinions } from "./opinions/opinions.ts";
import { CommandDispatcher } from "./policy/command-dispatcher.ts";
import { JobRunner } from "./policy/job-runner.ts";
import { Ledger } from "./policy/ledger.ts";
import { LinkedBrowsers } from "./policy/linked-browsers.ts";
import { notifyOf } from "./policy/notify.ts";
import { Proofs } from "./policy/proofs.ts";
import { Requests } from "./policy/requests.ts";
import { messageOf } from "./printable.ts";
import { Environments } from "./programs/environment.ts";
import { CliVersions } from "./programs/versions.ts";
import { PullRequests } from "./pull-requests/pull-requests.ts";
import { Queue, reviewQueue } from "./queue/queue.ts";
import { Supervisor } from "./queue/supervisor.ts";
import { commitWork } from "./review/commit-work.ts";
import { PrerequisiteUpdates } from "./review/prerequisite-updates.ts";
import { readDiff } from "./review/read-diff.ts";
import { changesReporter } from "./review/report-changes.ts";
import { keepReviewedSession } from "./review/reviewed-work.ts";
import { Standings } from "./review/standings.ts";
import { WorkConflicts } from "./review/work-conflicts.ts";
import { SessionEvents } from "./sessions/events.ts";
import { stopInLostWorkspaces, stopWithAccount } from "./sessions/lost-workspaces.ts";
import { Meter } from "./sessions/meter.ts";
import { modelFaults } from "./sessions/model-faults.ts";
import { Processes } from "./sessions/processes.ts";
import { Prompts } from "./sessions/prompts.ts";
import { Questions } from "./sessions/questions.ts";
import { SessionRecords } from "./sessions/records.ts";
import { agentsAreBusy, reviewAwake } from "./sessions/stay-awake.ts";
import type { Log } from "./store/log.ts";
import { notPaired, pairingFile } from "./store/pairing.ts";
import type { Paths } from "./store/paths.ts";
import { ProjectFolders } from "./store/project-folders.ts";
import { Settings } from "./store/settings.ts";
import { expireIgnoredFiles } from "./worktrees/deleted.ts";
import { Repositories } from "./worktrees/repositories.ts";
import { Setups } from "./worktrees/setups.ts";

/** Soon after waking, so that requests expire on time. */
const CLOCK_CHECK_MILLISECONDS = 10_000;
/** Keeps `commands/` small on a link that never drops. */
const SWEEP_MILLISECONDS = 60 * 60_000;

/** The caller must hold this home's socket, so that no other relay uses its files. */
export async function startRelay(paths: Paths, log: Log): Promise<Handlers<ControlMethods>> {
  const logFault = (error: unknown): void => log(messageOf(error));
  const program = programLine(paths.home);
  const clock = new CloudClock(paths, log);
  const now = (): number => clock.now();
  const settings = new Settings(paths);
  const projects = new ProjectFolders(paths);
  const records = new SessionRecords(paths, log);
  const events = new SessionEvents({ records, log });
  const environments = new Environments(process.env, log);
  const repositories = new Repositories({ paths, projects, environments, log });
  const setups = new Setups(paths);
  const local = { paths, program, log, clock, settings, projects, records, events, environments, repositories, setups };

  const outbox = new Outbox(paths, await readOutboxId(paths), log);
  const outboxSender = new OutboxSender(outbox, now);
  outboxSender.withholds = (sessionId) => records.isOfEndedPairing(sessionId);
  const imageSender = new ImageSender({ paths, outboxSender, log });
  outboxSender.sendImages = (workspaceId, images) => imageSender.hold(workspaceId, images)();
  const link = new CloudLink(outbox.id, outboxSender, clock, log);
  const browsers = new LinkedBrowsers(paths, now);
  const ledger = new Ledger(paths, log);
  const proofs = new Proofs({ paths, settings, browsers }, now);
  const versions = new CliVersions();
  const basics = { ...local, outboxSender, imageSender, link, browsers, ledger, proofs, versions };

  const runner: JobRunner = new JobRunner({ ...basics, act: (...job) => act({ handlers, records }, ...job) });
  const requests = new Requests({
    ...basics,
    runner,
    checkRequest: (action) => (action.type === "queue" ? checkApproval(basics, action) : checkRequest(basics, action)),
  });
  const dispatcher = new CommandDispatcher({ ...basics, runner, requests });
  const describer = new Describer({ ...basics, runningApps: () => runningApps(records) });
  const channels = new Channels(link, log);
  const terminals = new TerminalChannels(paths, channels, log);
  const questions = new Questions(basics);
  const prompts = new Prompts(basics);
  const serveMcp = createSessionServer({ ...local, runTool: (...call) => runTool(parts, ...call) });
  const processes: Processes = new Processes({ ...basics, prompts }, serveMcp);
  const mailbox = new Mailbox({ ...basics, processes, watchForMessage });
  const meter = new Meter({ ...basics, processes });
  const launcher = new Launcher({
    ...basics,
    processes,
    meter,
    commitWork: (path) => commitWork(basics, path),
    readAssignment: (author) => readAssignment(basics, author),
    // Without it, the next round only shows more of the work.
    keepReviewed: (...review) =>
      keepReviewedSession(basics, ...review).catch((error: unknown) =>
        log(`The reviewed work was not kept: ${messageOf(error)}`),
      ),
  });
  const opinions = new Opinions({ ...basics, mailbox, processes, meter, launcher });
  const standings = new Standings(basics);
  const pullRequests = new PullRequests({ ...basics, standings });
  const prerequisiteUpdates = new PrerequisiteUpdates(basics);
  const keepAwake = new KeepAwake(basics);
  const checks = new Checks({ ...basics, mailbox, keepAwake });
  const mergeQueue = new MergeQueue({ ...basics, standings, checks, keepAwake });
  const queue = new Queue({ ...basics, launcher, processes, questions, keepAwake });
  const supervisor = new Supervisor({ ...basics, queue, mailbox, questions, meter, processes });
  const parts = {
    ...basics,
    queue,
    mailbox,
    mergeQueue,
    checks,
    standings,
    pullRequests,
    prerequisiteUpdates,
    requests,
    describer,
    channels,
    terminals,
    questions,
    prompts,
    processes,
    meter,
    launcher,
    opinions,
  };
  const handlers: ActionHandlers = {
    ...sessionActions(parts),
    ...conversationActions(parts),
    ...worktreeActions(parts),
    ...reviewActions(parts),
    ...checkActions(parts),
    ...queueActions(parts),
    ...trustActions(parts),
  };

  events.subscribe(followSessions(mailbox));
  events.subscribe(questions);
  events.subscribe(lateAnswers(parts));
  events.subscribe(prompts);
  events.subscribe(meter);
  events.subscribe(appWatcher(parts));
  events.subscribe(modelFaults(parts));
  events.subscribe(standings);
  events.subscribe(prerequisiteUpdates);
  standings.changes.on("changed", (record) => void prerequisiteUpdates.review(record));
  const workConflicts = new WorkConflicts(basics);
  events.subscribe(workConflicts);
  standings.changes.on("changed", (record) => void workConflicts.review(record));
  events.subscribe(changesReporter(parts));
  events.subscribe(checks);
  events.subscribe(mergeQueue);
  events.subscribe(opinions);
  events.subscribe(supervisor);
  events.subscribe(reviewQueue(queue));
  queue.on("changed", () => supervisor.review());
  queue.on("resumed", () => supervisor.retryAll());
  events.subscribe(reviewAwake(keepAwake));
  keepAwake.addReason(agentsAreBusy(parts));
  keepAwake.addReason(() => checks.isBusy() || mergeQueue.isBusy() || queue.isBusy());
  events.subscribe({ name: "shell", on: { ended: (_, end) => (end.hasFailed ? environments.forget() : undefined) } });

  /** Nothing that one account asked for, or was to be told, passes to the next. */
  function leavePairing(): void {
    runner.abandonAll();
    queue.abandon();
    for (const record of records.withProcess("launching")) {
      const isUnderWay = runner.isUnderWay(record.commandId) || queue.isLaunching(record.commandId);
      if (!isUnderWay) processes.reportUnstarted(record, "Its pairing ended.");
    }
    requests.withdrawAll();
    outboxSender.abandonAll();
    imageSender.abandonAll();
  }

  function refresh(): void {
    const pairing = pairingFile(paths).read();
    link.follow(pairing);
    if (!pairing || clock.wasOtherThan(pairing.computerId)) leavePairing();
    reviewTrust(parts);
    keepAwake.review();
    checks.reviewAll();
    void queue.review();
    void describer.rescan();
    repositories.follow().catch(logFault);
  }

  async function expireDeleted(): Promise<void> {
    await expireIgnoredFiles(paths.worktrees, Date.now());
    for (const { id } of projects.list())
      if (repositories.overviewOf(id)?.deleted?.length) await repositories.refresh(id);
  }

  // A damaged file stops the relay now, in front of whoever started it, and not at the first launch.
  settings.list();
  projects.list();
  // The secrets in these pages went with the relay that made them.
  rmSync(paths.links, { recursive: true, force: true });
  // So did the readers of these diffs.
  rmSync(paths.reviews, { recursive: true, force: true });
  removeLeftFiles(paths);
  void removeLeftTrials(parts);
  reviewTrust(parts);
  events.resume();
  opinions.resume();
  recoverHandBacks(parts);
  // What a tool call was launching has no job to take it up again.
  const cutShort = records
    .withProcess("launching")
    .filter(({ commandId }) => !ledger.find(commandId) && !queue.isLaunching(commandId));

  link.on("command", (command, pairing) => void dispatcher.receive(command, pairing));
  link.on("up", () => {
    imageSender.connect(link.requireConnection());
    describer.describe();
    void describer.rescan();
    prompts.resend();
    queue.askServer({ isNewLink: true });
    stopInLostWorkspaces(parts).catch(logFault);
    runner.finishInterrupted().catch(logFault);
    try {
      requests.review();
      requests.reportAll();
    } catch (error) {
      logFault(error);
    }
  });
  setInterval(() => clock.hasSlipped() && link.askTime(), CLOCK_CHECK_MILLISECONDS).unref();
  setInterval(() => {
    clock.raiseFloor();
    if (link.connection) runner.finishInterrupted().catch(logFault);
    expireDeleted().catch(logFault);
  }, SWEEP_MILLISECONDS).unref();
  meter.followTurns();
  link.on("queueNudge", () => queue.askServer());
  link.on("accountDeleted", () => stopWithAccount(parts).catch(logFault));
  link.on("pairingChanged", leavePairing);
  link.on("pairingChanged", () => ledger.swept.clear());
  requests.on("opened", (request) => {
    environments
      .general()
      .then((environment) => notifyOf(request, environment))
      .catch(logFault);
  });
  repositories.on("changed", () => describer.describe());
  repositories.on("changed", (projectId) => standings.sweep(projectId));
  repositories.on("changed", () => stopAppsWithoutFolder(parts).catch(logFault));
  repositories.on("followed", (project) => {
    followMovedSessions(parts, project).then(() => standings.sweep(project.id), logFault);
  });
  await Promise.all([processes.adopt(), describer.rescan(), repositories.follow()]);
  keepAwake.review();
  mailbox.resume();
  prompts.resume();
  checks.resume();
  mergeQueue.resume();
  pullRequests.resume();
  expireDeleted().catch(logFault);
  settleLeftMerges(parts).catch(logFault);
  for (const record of cutShort.filter(({ process }) => process === "launching")) {
    processes.reportUnstarted(record, "The relay restarted in the middle of the launch. Start it again.");
  }

  const pairing = pairingFile(paths).read();
  if (!pairing) {
    log(notPaired(paths));
    leavePairing();
  }
  link.follow(pairing);
  supervisor.start();
  queue.start();
  return controlHandlers({
    ...parts,
    dispatcher,
    refresh,
    diff: (request) => readDiff(parts, request),
    check: ({ sessionId }) => checks.runAndWait(sessionId),
    runTool: (...call) => runLocalTool(parts, ...call),
  });
}
