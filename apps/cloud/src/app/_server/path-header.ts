/** The request header in which proxy.ts gives pages the path that was asked for, so that a sign-in can return to it. */
export const PATH_HEADER = "x-handback-path";
