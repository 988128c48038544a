/** The pages that the palette and the `g` shortcuts lead to. */

export const PLACES = [
  { path: "inbox", name: "Inbox", keys: "g i" },
  { path: "projects", name: "Projects", keys: "g p" },
  { path: "queue", name: "Queue", keys: "g q" },
  { path: "sessions", name: "Sessions", keys: "g s" },
  { path: "usage", name: "Usage", keys: "g u" },
  { path: "computers", name: "Computers", keys: "g c" },
  { path: "settings", name: "Settings", keys: "g ," },
] as const;

export interface NamedProject {
  key: string;
  name: string;
}

/** The project that an address is in, or else the only one. */
export function projectAt(path: string, projects: readonly NamedProject[]): NamedProject | undefined {
  const key = /\/(?:projects|tasks)\/(\w+)/.exec(path)?.[1]?.toUpperCase();
  return projects.length === 1 ? projects[0] : projects.find((project) => project.key === key);
}
