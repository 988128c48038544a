// Types of test-programs.mjs, which is plain JavaScript so that it runs before anything is installed.

export const REPOSITORY_ROOT: string;
/** The package that holds the real agent CLIs. */
export const CLIS_FOLDER: string;
/** The real `claude`. */
export const CLAUDE_CODE: string;

/** The full path of the first of these programs that is on PATH or in `moreFolders`. */
export function findProgram(names: string[], moreFolders?: string[]): string | undefined;
/** From CHROMIUM_PATH or PATH. Undefined means that Playwright's own is used. */
export function findChromium(): string | undefined;

/** What only `npm run test:services` needs. `node` is one that is new enough for Pi and the MCP conformance suite. */
export type Service = "redis" | "weed" | "caddy" | "docker-compose" | "node";
/** Each with the names of its program, and its packages in Debian and on conda-forge. */
export const SERVICES: Record<Service, { title: string; programs?: string[]; debian?: string; conda: string }>;
/** The ignored folder that takes the service's package from conda-forge. */
export function serviceFolder(name: Service): string;
/** The program's full path, from PATH or from `serviceFolder`. */
export function findService(name: Service): string | undefined;
/** The same, but it throws if the program is missing, and always under `npm test`. */
export function requireService(name: Service): string;
