/** Writes the XML files of launchd and Task Scheduler. */
import { Refusal } from "@handback/protocol/refusal";
import XmlBuilder, { type XmlBuilderOptions } from "fast-xml-builder";

/** XML cannot hold most control characters, and reads a carriage return as a line feed. */
function checkText(_element: string, value: unknown): unknown {
  if (!/[^\t\n -\u{10ffff}]/u.test(String(value))) return value;
  throw new Refusal("invalid_input", `${JSON.stringify(value)} has a control character, which a service cannot hold.`);
}

export function buildXml(document: object, options: XmlBuilderOptions = {}): string {
  const style = { format: true, ignoreAttributes: false, suppressEmptyNode: true };
  return new XmlBuilder({ ...style, tagValueProcessor: checkText, ...options }).build(document);
}

const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'" };

/** Undoes what `buildXml` does to text. */
export function unescapeXml(text: string): string {
  return text.replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity);
}
