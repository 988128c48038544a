/** Reads the addresses of pull requests and of repositories. */

export const PULL_REQUEST_URL = /^https?:\/\/(\w[\w.:-]*)\/([\w.-]+)\/([\w.-]+)\/pull\/(\d{1,9})$/;
const REMOTE_ADDRESS = /^(?:(\w+):\/\/)?(?:[^@/]+@)?(\w[\w.-]*)(?::\d+)?(?:\/|:\/?)([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/;

export interface HostedRepository {
  host: string;
  owner: string;
  name: string;
}

export function parsePullRequestUrl(url: string): HostedRepository & { number: number } {
  const [, host = "", owner = "", name = "", number] = PULL_REQUEST_URL.exec(url) ?? [];
  return { host, owner, name, number: Number(number) };
}

/** Undefined for a folder, or for any address that is not a host with an owner and a name. */
export function parseRemoteAddress(address: string): (HostedRepository & { isSsh: boolean }) | undefined {
  const [, scheme = "ssh", host, owner = "", name = ""] = REMOTE_ADDRESS.exec(address) ?? [];
  return host && address.includes(":") ? { host, owner, name, isSsh: scheme === "ssh" } : undefined;
}
