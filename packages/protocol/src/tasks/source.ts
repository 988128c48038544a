/** Where an imported task's text came from. Free of zod, so that pages can import it cheaply. */

export const SOURCE_KINDS = ["list", "github", "csv"] as const;

export interface TaskSource {
  kind: (typeof SOURCE_KINDS)[number];
  /** A file's name, or words such as "a pasted list". */
  name: string;
  /** What its tracker calls it, such as ENG-12 or owner/repository#12. */
  item?: string | undefined;
  url?: string | undefined;
}

/** Such as "Imported from jira.csv (WEB-12)". An address takes the item's place, since anyone can write any name. */
export function describeSource({ name, item, url }: TaskSource): string {
  const exactly = url ?? item;
  return `Imported from ${name}${exactly ? ` (${exactly})` : ""}`;
}

/** Such as owner/repository#12, or undefined if the address is not a GitHub issue's. */
export function issueAt(url: string): string | undefined {
  const [, repository, number] = /^https?:\/\/[\w.:-]+\/([\w.-]+\/[\w.-]+)\/issues\/(\d+)$/.exec(url) ?? [];
  return repository && `${repository}#${number}`;
}

/** In a pull request's description, this line has GitHub close the task's issue at the merge. */
export function closingLine(source: TaskSource | undefined): string | undefined {
  return source?.kind === "github" && source.url && issueAt(source.url) ? `Closes ${source.url}` : undefined;
}
