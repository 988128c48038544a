// The table of limits and lifetimes, with its figures taken from the constants that enforce them.

import { ACTIONS, TOUCHED_MILLISECONDS, VIEWING_MILLISECONDS } from "@handback/protocol/commands/actions";
import { LIMITS } from "@handback/protocol/limits";
import { PING_MILLISECONDS } from "@handback/protocol/link/heartbeat";
import { ASK_WAIT_MILLISECONDS } from "@handback/protocol/sessions/questions";
import {
  CHECK_IN_MILLISECONDS,
  QUESTION_OPEN_MILLISECONDS,
  QUIET_MILLISECONDS,
  SILENCE_MILLISECONDS,
} from "@handback/protocol/sessions/vocabulary";
import { EARLIER_REPORTS_SHOWN, MOST_COUNTED, MOST_DRAWN } from "@handback/protocol/tasks/amounts";
import { count, formatSize, paragraphs } from "@handback/protocol/wording";
import { SIGN_IN_IDLE_SECONDS } from "../../apps/cloud/src/core/accounts/cookie.ts";
import { FRESH_MILLISECONDS } from "../../apps/cloud/src/core/accounts/fresh-code.ts";
import { MAILED_LINKS } from "../../apps/cloud/src/core/accounts/mailed-links.ts";
import { DOWNLOAD_MINUTES } from "../../apps/cloud/src/core/attachments/downloads.ts";
import { PAIRING_CODE_MILLISECONDS } from "../../apps/cloud/src/core/computers/pairing.ts";
import { ACCESS_TOKENS_PER_GRANT } from "../../apps/cloud/src/core/oauth/grants.ts";
import { UNUSED_KEPT, UNUSED_MILLISECONDS } from "../../apps/cloud/src/core/oauth/registrations.ts";
import { LIFETIMES as OAUTH } from "../../apps/cloud/src/core/oauth/secrets.ts";
import { UPLOAD_MINUTES } from "../../apps/cloud/src/core/reports/uploads.ts";
import { TEAM_LIMITS } from "../../apps/cloud/src/core/workspaces/limits.ts";
import { REGISTRATIONS_PER_HOUR } from "../../apps/cloud/src/oauth/routes.ts";
import { ALLOWED, ALLOWED_CODES, WINDOW_SECONDS } from "../../apps/cloud/src/platform/limits/throttle.ts";
import { MAILS_AN_HOUR } from "../../apps/cloud/src/platform/mail/allowance.ts";
import { MARKDOWN_LIMITS } from "../../apps/cloud/src/ui/kit/parse-markdown.ts";
import { COLOURED, LINES_AT_ONCE } from "../../apps/cloud/src/ui/review/diff-limits.ts";
import { SERVICE_LIMITS } from "./service-limits.ts";
import { table } from "./table.ts";

const characters = (amount: number): string => count(amount, "character");
const plain = (amount: number): string => amount.toLocaleString("en");
const megabytes = (bytes: number): string => `${bytes / 1024 ** 2} MB`;
const UNITS = { day: 86_400_000, hour: 3_600_000, minute: 60_000, second: 1000 };

function time(milliseconds: number): string {
  const [unit, size] = Object.entries(UNITS).find(([, length]) => milliseconds % length === 0) ?? ["millisecond", 1];
  return count(milliseconds / size, unit);
}

/** Its type asks for a row for every limit. */
const SIZES: Record<keyof typeof LIMITS, [what: string, format: (amount: number) => string, why: string]> = {
  name: ["A name", characters, "It has to fit in lists."],
  title: ["A title, caption or link label", characters, "It is shown on one line."],
  document: ["A description, a report's details, changes or an answer", characters, "Room for a pasted design or log."],
  item: ["One Done when item, step, note or report question", characters, "Room for a long paragraph."],
  list: ["Done when items, dependencies, or any list in a report", plain, "More than one review can cover."],
  summary: ["A summary or an `ask_user` question", characters, "Longer text belongs in the details."],
  labels: ["Labels of a task", plain, "Each is as long as a name at most."],
  comment: ["A comment", characters, "Longer text belongs in the description, or in a file."],
  commentsPerTask: ["Comments on a task", plain, "A search reads them all."],
  lineComments: ["Comments on the lines of a session's diff", plain, "The task's page loads them all."],
  briefComments: ["The latest comments that an agent is given", plain, "You read them before you start it."],
  briefCommentBytes: ["The text of those comments", formatSize, "A queue's approval carries them for each task."],
  url: ["A link's URL", characters, "Room for a signed URL."],
  path: ["A path", characters, "The longest that Linux takes."],
  progressMessage: ["A progress message", characters, "It is read at a glance."],
  planSteps: ["Steps in a plan", plain, "It is shown as one checklist."],
  updatesPerSession: ["Progress updates in a session", plain, "An agent in a loop cannot flood the history."],
  questionsPerSession: ["Questions in a session", plain, "An agent in a loop cannot flood you."],
  selectedTasks: [
    "Tasks that are changed, moved or deleted at once",
    plain,
    "They change together, while others wait.",
  ],
  deletedTaskDays: ["Days in which a deleted task can be restored", plain, "Long enough to notice a slip."],
  queuedTasks: ["Tasks in one approval of a queue", plain, "You read each before you approve."],
  queueBytes: ["The text of those tasks, without comments", megabytes, "One signed order carries it all."],
  queueHours: ["Hours that such an approval lasts, or begins ahead", plain, "A forgotten approval starts nothing."],
  queuedAtOnce: ["Queued tasks that run at once", plain, "`max-sessions` also applies."],
  queueEntries: ["Entries in a computer's queue", plain, "The oldest finished ones make room."],
  importedTasks: ["Items in one import of tasks", plain, "They are stored in one transaction."],
  importBytes: ["The text of such an import", megabytes, "One message carries it all."],
  importedLines: ["Lines of an imported list or CSV", plain, "Twenty for each item."],
  waitingMessages: ["Messages that wait for one session", plain, "More than an agent takes in at once."],
  mcpServers: ["MCP servers that a task needs, or a session shows", plain, "More than an agent uses well."],
  imageBytes: ["An image", megabytes, "Room for a full-page screenshot."],
  imagesPerSession: ["Images in a session", plain, "It bounds what one session stores."],
  attachments: ["Files attached to a task, a reply, an answer or a message", plain, "The agent reads each one."],
  attachmentBytes: ["An attached file", megabytes, "Room for a phone's photo or a long log."],
  reportFiles: ["Changed files that a report names", plain, "Its totals count the rest too."],
  diffFiles: ["Files that a diff lists", plain, "Its totals count the rest too."],
  diffFileBytes: ["A file that a diff compares", megabytes, "A larger one is listed with its size."],
  patchBytes: ["The changes shown of one file", megabytes, "More would stall a phone."],
  wholeFileBytes: ["A file that a diff shows whole, or as an image", megabytes, "It is sent in one piece."],
  diffCommits: ["The latest commits that a diff lists", plain, "Its count includes the rest."],
  ignoredFilesDays: ["Days that a deleted worktree's ignored files are kept", plain, "They often hold secrets."],
  rebuiltBytes: [
    "Installed packages or build output kept with them, for each folder",
    megabytes,
    "They can be made again.",
  ],
  checks: ["Checks of a project", plain, "Each runs at every hand-back."],
  opinionText: ["A second opinion's summary, and each reason or finding", characters, "You read them on a phone."],
  opinionDiff: ["The diff that a reviewer is given", characters, "It is told which files to read for itself."],
  waitingLaunches: ["Launches waiting for one computer", plain, "Each needs your attention."],
  prompts: ["Permission prompts of one computer in the Inbox", plain, "The rest follow, or wait in their terminals."],
  promptInput: ["A tool's input in such a prompt", characters, "Allow is offered only for what is shown whole."],
  pushSubscriptions: ["Devices with notifications, for an account", plain, "Each item is sent to every one."],
  passkeys: ["Passkeys of an account", plain, "More than one person has devices."],
  lastOutput: ["Output kept from a failed start", characters, "Enough to show the error."],
  page: ["Rows in one answer of a listing tool", plain, "It spares the agent's context."],
  messageBytes: ["One MCP request or command", megabytes, "Room for a long description in any script."],
};

const window = time(WINDOW_SECONDS * 1000);
const OTHERS = [
  ["Tasks counted in a group or a project", plain(MOST_COUNTED), "Counting all would slow every page."],
  ["Dependencies in one picture", plain(MOST_DRAWN), "More cannot be followed by eye."],
  [
    "Nesting in Markdown",
    count(MARKDOWN_LIMITS.depth, "element"),
    "Deeper text is shown plain. A level of a list takes two.",
  ],
  [
    "Markdown in one text, or in one list of a report",
    count(MARKDOWN_LIMITS.elements, "element"),
    `Text with more is shown plain. A link counts once more for every ${characters(MARKDOWN_LIMITS.addressCharacters)} of its address.`,
  ],
  [
    "Parsing that Markdown",
    count(MARKDOWN_LIMITS.steps, "step"),
    "A step is a look at a line, a sign or a run of words. Text that takes more, or many rereadings, is shown plain.",
  ],
  [
    "Earlier reports on a task's page at once",
    plain(EARLIER_REPORTS_SHOWN),
    "Older ones are a link away. A long one is shown alone.",
  ],
  ["Lines of one file that a diff draws at once", plain(LINES_AT_ONCE), "Show more draws the next."],
  [
    "Colouring one file of a diff",
    `${characters(COLOURED.characters)}, ${time(COLOURED.milliseconds)}`,
    "Past either, or with very long lines or very many colours, the code is shown plain.",
  ],
  ["One wait of `ask_user`", time(ASK_WAIT_MILLISECONDS), "Clients give a call up after a minute."],
  ["An idle agent on a task", time(QUIET_MILLISECONDS), "Then it is in your Inbox as quiet."],
  [
    "An agent with no terminal here, without a report",
    time(SILENCE_MILLISECONDS),
    "Then it is in your Inbox as stuck.",
  ],
  ["An open `ask_user` question", time(QUESTION_OPEN_MILLISECONDS), "Then the agent hands back as blocked."],
  ["A launched agent's silence before you are told", time(CHECK_IN_MILLISECONDS), "It may be waiting at a prompt."],
  ["A launch request", time(ACTIONS.start.lifetime.milliseconds), "Nothing starts long after you asked."],
  [
    "A stop sent to an offline computer",
    time(ACTIONS.stop.lifetime.milliseconds),
    "A laptop can sleep through a holiday.",
  ],
  [
    "A command that needs its computer online",
    time(ACTIONS.allow.lifetime.milliseconds),
    "You are waiting for its answer.",
  ],
  ["Such a command with a passkey's touch", time(TOUCHED_MILLISECONDS), "A retry within this time needs no new touch."],
  ["Noticing a dead link", time(2 * PING_MILLISECONDS), "One ping has gone unanswered by then."],
  ["An upload URL", `${count(UPLOAD_MINUTES, "minute")}, one use`, "Anyone who has it can upload."],
  ["An attachment's URL for an agent", count(DOWNLOAD_MINUTES, "minute"), "Anyone who has it can fetch the file."],
  ["A pairing code", `${time(PAIRING_CODE_MILLISECONDS)}, one use`, "Time to install the relay."],
  ["A fresh two-factor code", time(FRESH_MILLISECONDS), "One code covers a short review."],
  [
    "A mailed link to sign up",
    `${count(MAILED_LINKS["sign-up"].hours, "hour")}, one use`,
    "Mail may be read the next day.",
  ],
  ["A mailed link to verify", `${count(MAILED_LINKS.verify.hours, "hour")}, one use`, "Mail may be read the next day."],
  ["A mailed link to reset a password", `${count(MAILED_LINKS.reset.hours, "hour")}, one use`, "It opens an account."],
  ["Mails of each kind to one mailbox", `${MAILS_AN_HOUR.recipient} an hour`, "Nobody can be flooded."],
  ["Mails asked for by one account or network address", `${MAILS_AN_HOUR.asker} an hour`, "Enough to invite a team."],
  ["An invitation", `${count(TEAM_LIMITS.invitationDays, "day")}, one use`, "Someone may be away for a few days."],
  ["Open invitations in a workspace", plain(TEAM_LIMITS.invitations), "A whole department."],
  [
    "Workspaces that you are in, to create another",
    `Under ${TEAM_LIMITS.workspaces}`,
    "Each open page listens to all.",
  ],
  ["Workspaces that you are in at all", plain(TEAM_LIMITS.memberships), "Each has quotas of its own."],
  ["Viewing after a code or a touch", time(VIEWING_MILLISECONDS), "One proof covers a day of watching."],
  ["An unused sign-in", time(SIGN_IN_IDLE_SECONDS * 1000), "A forgotten browser loses its access."],
  ["An OAuth authorization code", time(OAUTH.code), "Time to paste it into a CLI elsewhere."],
  ["An OAuth access token", time(OAUTH.access), "A leaked one soon stops working."],
  ["An unused OAuth refresh token", time(OAUTH.refresh), "A forgotten agent loses its access."],
  ["Reuse of a refresh token", time(OAUTH.reuse), "Agents that share credentials refresh at different times."],
  ["Live access tokens of one OAuth grant", plain(ACCESS_TOKENS_PER_GRANT), "A client may refresh in a loop."],
  ["An unused OAuth registration", time(UNUSED_MILLISECONDS), "A CLI may register days before its user signs in."],
  ["Unused OAuth registrations kept", `The newest ${plain(UNUSED_KEPT)}`, "A flood cannot fill the database."],
  ["OAuth registrations, per address and process", `${REGISTRATIONS_PER_HOUR} an hour`, "Anyone may register."],
  ["Wrong passwords, per account", `${ALLOWED.account} in ${window}`, "Enough for typing mistakes."],
  [
    "Wrong passwords, per browser that has signed in before",
    `${ALLOWED.account} in ${window}`,
    "Nobody else's guesses lock it out.",
  ],
  ["Wrong two-factor codes, per account", `${ALLOWED_CODES.account} in ${window}`, "Six digits are easier to guess."],
  ["Wrong guesses of each kind, per address", `${ALLOWED.address} in ${window}`, "An office shares one address."],
];

export const LIMITS_PAGE = paragraphs(
  "# Limits",
  "Input over a limit is refused with a message that names it. Characters are UTF-16 code units, so most emoji count as two.\n" +
    "Text may hold anything except a NUL character or half of a surrogate pair.",
  table(
    ["What", "Limit", "Why"],
    [
      ...Object.entries(SIZES).map(([key, [what, format, why]]) => [
        what,
        format(LIMITS[key as keyof typeof LIMITS]),
        why,
      ]),
      ...OTHERS,
    ],
  ),
  SERVICE_LIMITS,
);
