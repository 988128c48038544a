/** Checks that the service, if there is one, would start this installation's relay. */
import { existsSync, readFileSync } from "node:fs";
import { isAbsolute } from "node:path";
import { programLine } from "../installation.ts";
import type { Service } from "../service/definition.ts";
import { serviceFor, serviceState } from "../service/install.ts";
import { broken, type Finding, fine, warning } from "./finding.ts";

export function checkService(home: string, service: Service = serviceFor(home)): Finding[] {
  const state = serviceState(service, home);
  if (state === "absent") return [];
  const mend = `${programLine(home)} service install`;
  const [node, script] = service.wordsIn(readFileSync(service.file));
  const gone = [node, script].find((path) => path && isAbsolute(path) && !existsSync(path));
  if (gone) return [broken("service", `${service.name} cannot start, because ${gone} is gone.`, mend)];
  if (state === "current") return [fine("service", `${service.name} is installed.`)];
  const message = `${service.file} differs from what this installation writes, so it may run an older Node or relay.`;
  return [warning("service", message, mend)];
}
