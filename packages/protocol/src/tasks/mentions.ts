/** How a comment names a member. The page and the server read it alike. */
import { normalized } from "../wording.ts";

export interface Mentionable {
  userId: string;
  name: string;
  email: string;
}

const CODE = /```.*?(?:```|$)|`[^`\n]*`/gs;
/** Not the sign in an address or a link. */
const SIGN = /(?<![\w./])@/g;
const GOES_ON = /^(?:[\p{Letter}\p{Mark}\p{Number}@/]|[-._][\p{Letter}\p{Number}])/u;

function fold(text: string): string {
  return normalized(text, "NFC").toLowerCase();
}

/** Each address, name and first name, with the member that it fits. One that fits several means nobody. */
function handlesOf<Member extends Mentionable>(members: readonly Member[]): [handle: string, Member | null][] {
  const soleHolders = (handleOf: (member: Member) => string): Map<string, Member | null> => {
    const holders = new Map<string, Member | null>();
    for (const member of members) holders.set(handleOf(member), holders.has(handleOf(member)) ? null : member);
    return holders;
  };
  // A later entry wins, so nobody takes another's mentions by naming themselves after an address.
  const holders = new Map([
    ...soleHolders(({ name }) => fold(name).split(" ")[0] ?? ""),
    ...soleHolders(({ name }) => fold(name)),
    ...soleHolders(({ email }) => email),
  ]);
  return [...holders];
}

/** What follows the sign when a chooser writes the mention. */
export function handleFor(member: Mentionable, members: readonly Mentionable[]): string {
  const [named] = findMentions(`@${member.name}`, members);
  return named?.userId === member.userId ? member.name : member.email;
}

/** In any letter case, and outside code. The longest handle that fits is meant. */
export function findMentions<Member extends Mentionable>(text: string, members: readonly Member[]): Member[] {
  const prose = fold(text).replace(CODE, " ").replace(/\s+/g, " ");
  const handles = handlesOf(members).sort(([one], [other]) => other.length - one.length);
  const found = [...prose.matchAll(SIGN)].flatMap(({ index }) => {
    const rest = prose.slice(index + 1);
    const match = handles.find(([handle]) => rest.startsWith(handle) && !GOES_ON.test(rest.slice(handle.length)));
    return match?.[1] ? [match[1]] : [];
  });
  return [...new Set(found)];
}

/** The mention that is being typed at the end of this text: where its sign is, and whom it could become. */
export function suggestMentions<Member extends Mentionable>(
  text: string,
  members: readonly Member[],
): { start: number; members: Member[] } {
  const start = [...text.matchAll(SIGN)].at(-1)?.index;
  if (start === undefined) return { start: 0, members: [] };
  const typed = fold(text.slice(start + 1));
  const fits = ({ name, email }: Member): boolean => ` ${fold(name)}`.includes(` ${typed}`) || email.startsWith(typed);
  return { start, members: members.filter(fits) };
}
