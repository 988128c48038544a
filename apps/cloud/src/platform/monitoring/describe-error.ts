// What the log keeps of an error. Drivers and parsers put queries, arguments and passwords into fields and messages.

const MESSAGE_LENGTH = 300;
const CAUSES = 3;
/** Postgres's classes that speak of connections, constraints, locks and resources, and quote no value. */
const PLAIN_SQL_STATES = /^(08|23|25|28|3D|40|42501|53|55|57|58)/;

interface Fields {
  code?: unknown;
  severity?: unknown;
  syscall?: unknown;
  /** Prisma's errors keep the driver's here. */
  meta?: { driverAdapterError?: unknown };
  cause?: { originalCode?: unknown; originalMessage?: unknown };
}

/** The first line, up to where it quotes something or gives an address, which is where others' text would be. */
export function ownWords(message: string): string {
  const [line = ""] = message.trim().split("\n", 1);
  const start = line.slice(0, MESSAGE_LENGTH);
  const cut = start.search(/["`{<]|(?<!\w)'|(?<![\w.])\/|\b\w+:\/\/|\S+@/);
  return cut < 0 ? start : `${start.slice(0, cut)}…`;
}

function postgresWords(state: unknown, message: unknown): string {
  return PLAIN_SQL_STATES.test(String(state)) ? `${state}: ${message}`.slice(0, MESSAGE_LENGTH) : String(state);
}

function loggableMessage(error: Error & Fields): string | undefined {
  if (error.severity) return postgresWords(error.code, error.message);
  if (error.cause?.originalCode) return postgresWords(error.cause.originalCode, error.cause.originalMessage);
  if (error.syscall) return error.message;
  // A library's own class of error is where it repeats its input. Its type, code and frames say enough.
  const isPlain = ["Error", "MissingFile", "TimeoutError", "AbortError"].includes(error.name);
  return isPlain || error.name === "TypeError" ? ownWords(error.message) : undefined;
}

/** A stack begins with the whole message, whose lines may themselves look like frames. */
function framesOf({ stack = "", message }: Error): string[] {
  const start = stack.indexOf(message);
  const lines = start < 0 ? [] : stack.slice(start + message.length).split("\n");
  return lines.filter((line) => /^ +at .*:\d+:\d+\)?$/.test(line)).map((line) => line.trim());
}

export function describeError(error: unknown, depth = 0): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const { code, meta, cause } = error as Error & Fields;
  const inner = meta?.driverAdapterError ?? cause;
  return {
    type: error.name,
    code: /^\w{1,40}$/.test(String(code ?? "")) ? code : undefined,
    message: loggableMessage(error as Error & Fields),
    frames: framesOf(error),
    cause: inner instanceof Error && depth < CAUSES ? describeError(inner, depth + 1) : undefined,
  };
}

// Words the failure to connect to a configured service, without its password.
export function unreachable(variable: string, url: string, cause: unknown, mend?: string): Error {
  const { message, code } = cause as NodeJS.ErrnoException;
  const host = URL.parse(url)?.host;
  return new Error(
    `Cannot connect to ${variable}${host ? ` at ${host}` : ""}: ${message || code}. ` +
      (mend ?? `Check the address and that the service runs, or unset ${variable} to use a private one.`),
    { cause },
  );
}
