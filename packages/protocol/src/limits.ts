/** How much of anything Handback takes. Text is counted in UTF-16 code units, as JavaScript counts it. */
export const LIMITS = {
  /** Names of people, projects, computers, tokens and MCP servers. */
  name: 100,
  title: 300,
  /** Descriptions, a report's details and what is written back: room for a pasted design or log. */
  document: 200_000,
  /** One entry of a list, such as a Done when item, a step, a note or a question. */
  item: 4000,
  /** Done when items, dependencies, and each list in a report. */
  list: 100,
  summary: 10_000,
  /** The labels of one task. */
  labels: 30,
  comment: 10_000,
  commentsPerTask: 2000,
  /** On the lines of one session's diff. */
  lineComments: 500,
  /** The latest comments that an agent is given with a task, and their text as JSON. */
  briefComments: 20,
  briefCommentBytes: 12 * 1024,
  url: 4000,
  path: 4096,
  progressMessage: 1000,
  planSteps: 15,
  updatesPerSession: 100,
  questionsPerSession: 100,
  mcpServers: 30,
  imageBytes: 20 * 1024 * 1024,
  imagesPerSession: 40,
  /** What a person attaches to one task, reply, answer or message. */
  attachments: 20,
  attachmentBytes: 20 * 1024 * 1024,
  /** Files that a report names, and that a diff lists. Their totals count the rest too. */
  reportFiles: 300,
  diffFiles: 5000,
  /** A larger file is listed in a diff, but not compared. */
  diffFileBytes: 8 * 1024 * 1024,
  /** What a diff shows of one file. */
  patchBytes: 1024 * 1024,
  /** A file that a diff shows whole, or as an image. */
  wholeFileBytes: 4 * 1024 * 1024,
  diffCommits: 250,
  /** How long a deleted worktree's ignored files are kept. */
  ignoredFilesDays: 30,
  /** A larger folder of installed packages or build output is not kept with them. */
  rebuiltBytes: 50 * 1024 * 1024,
  /** The checks of one project. */
  checks: 20,
  /** A second opinion's summary, and each of its reasons and findings. */
  opinionText: 2000,
  /** How much of a diff a reviewer is given. It is told which files were left out. */
  opinionDiff: 400_000,
  /** Launches that wait for one computer, or for its owner there. */
  waitingLaunches: 10,
  /** The tasks of one approval, and their text as JSON. */
  queuedTasks: 50,
  queueBytes: 1024 * 1024,
  /** How long an approval can be good for, and how far ahead it can begin. */
  queueHours: 7 * 24,
  queuedAtOnce: 20,
  /** The entries of one computer's queue, with those that have finished. */
  queueEntries: 200,
  /** The items of one import of tasks, the size of its text, and the lines of a list or a CSV. */
  importedTasks: 5000,
  importBytes: 3 * 1024 * 1024,
  importedLines: 100_000,
  /** Messages that wait for one session's agent. */
  waitingMessages: 20,
  /** Permission prompts of one computer that can be answered from elsewhere at a time. */
  prompts: 20,
  /** A tool's input, as JSON, in such a prompt. A longer one is answered in the terminal. */
  promptInput: 50_000,
  /** Browsers that take one account's push messages. */
  pushSubscriptions: 10,
  passkeys: 20,
  /** What is kept of the output of a CLI that failed to start. */
  lastOutput: 4000,
  /** Tasks that are changed, moved or deleted with one press. */
  selectedTasks: 500,
  /** How long a deleted task can be restored. */
  deletedTaskDays: 7,
  /** Rows in one answer of a listing tool. */
  page: 200,
  /** One MCP request or one message on a socket. */
  messageBytes: 4 * 1024 * 1024,
} as const;
