/** Decides which parts of git's config count. An agent can edit a repository's config, so no program that it names is run. */

/** `isUsers`: it is from the user's global or system config, or their environment, and not the repository's. */
export type Setting = { key: string; value: string; isUsers: boolean };
export type DriverKind = "filter" | "merge";

export interface Guard {
  overrides: Record<string, string>;
  /** The drivers that the user's own git would run here and ours does not. */
  withheld: Record<DriverKind, Set<string>>;
  /** The keys by which the repository says how to reach a remote, which are not followed. */
  transportKeys: string[];
  /** False if one of those keys cannot be overridden. */
  mayFetch: boolean;
}

const DRIVER = /^(filter|merge)\.(.*)\.(?:clean|smudge|process|driver)$/s;
/** Since git 2.54 the config can name hooks too. Each can be turned off by its name. */
const NAMED_HOOK = /^(hook\..*)\.(?:command|event)$/s;
/** Git LFS is the user's own filter, but it runs these. */
const LFS_PROGRAM = /^lfs\.(extension|customtransfer)\./;
const SIGN_IN = /^(core\.(sshcommand|askpass)|credential\.(.*\.)?helper)$/s;
/** These run a program, write a file, or could lead the user's credentials to someone else. */
const ROUTE =
  /^(core\.(gitproxy|alternaterefscommand)|remote\..*\.(uploadpack|vcs|proxy)|http\.(.*\.)?(proxy\w*|ssl\w+|cookiefile|curloptresolve))$/s;
/** What `git lfs install --local` and `git-crypt unlock` write. Without its folder, the program is the one on the user's PATH. */
const LFS_COMMAND = /^git-lfs (filter-process( --skip)?|(clean|smudge( --skip)?) -- %f)$/;
const CRYPT_COMMAND = /^"?(?:[^"]*[/\\])?git-crypt(?:\.exe)?"? ((?:clean|smudge)(?: --key-name=[\w-]+)?)$/;

/** The name of the key, if that filter is one of git-crypt's. */
export function cryptKeyOf(filter: string): string | undefined {
  return filter === "git-crypt" ? "default" : /^git-crypt-([\w-]+)$/.exec(filter)?.[1];
}

function knownCommand(filter: string, value: string, cryptKeys: string[]): string | undefined {
  if (filter === "lfs") return LFS_COMMAND.exec(value)?.[0];
  const words = CRYPT_COMMAND.exec(value)?.[1];
  return words && cryptKeys.includes(cryptKeyOf(filter) ?? "") ? `git-crypt ${words}` : undefined;
}

/** `settings` come weakest first. `cryptKeys` are the keys that git-crypt has in this checkout. */
export function chooseGuard(settings: Setting[], cryptKeys: string[]): Guard {
  const overrides: Guard["overrides"] = {};
  const withheld = { filter: new Set<string>(), merge: new Set<string>() };
  const users = new Map(settings.filter(({ isUsers }) => isUsers).map(({ key, value }) => [key, value]));
  for (const [key, value] of new Map(settings.map((setting) => [setting.key, setting.value]))) {
    const own = users.get(key);
    const hook = NAMED_HOOK.exec(key)?.[1];
    if (hook) overrides[`${hook}.enabled`] = "false";
    if (LFS_PROGRAM.test(key) && value !== (own ?? "")) withheld.filter.add("lfs");
    const [, kind, name = ""] = DRIVER.exec(key) ?? [];
    if (!kind) continue;
    const known = kind === "filter" ? knownCommand(name, value, cryptKeys) : undefined;
    const trusted = value === (own ?? "") ? value : known;
    if (trusted === undefined) withheld[kind as DriverKind].add(name);
    overrides[key] = kind === "merge" ? (own ?? "git merge-file %A %O %B") : (trusted ?? "");
    // Git would otherwise store a file as it is when the filter fails.
    if (known) overrides[`filter.${name}.required`] = "true";
  }
  for (const name of withheld.filter) {
    for (const part of ["clean", "smudge", "process", "required"]) overrides[`filter.${name}.${part}`] = "";
  }
  const foreign = settings.filter(({ key, value }) => (SIGN_IN.test(key) || ROUTE.test(key)) && !isOwn(key, value));
  const transportKeys = [...new Set(foreign.map(({ key }) => key))];
  for (const key of transportKeys.filter((each) => SIGN_IN.test(each))) {
    // An empty helper clears the list of helpers, to which any other value would only be added.
    overrides[key] = key === "core.sshcommand" ? (users.get(key) ?? "ssh") : "";
  }
  return { overrides, withheld, transportKeys, mayFetch: !transportKeys.some((key) => ROUTE.test(key)) };

  function isOwn(key: string, value: string): boolean {
    return settings.some((each) => each.isUsers && each.key === key && each.value === value);
  }
}
