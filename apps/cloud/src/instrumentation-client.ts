/** Next runs this in the browser before any page's code, and before its router reads the address. */
import { keepScroll } from "./ui/browser/keep-scroll.ts";
import { addOriginSecretToFetch, removePassFromAddress } from "./ui/browser/origin-secret.ts";

if (removePassFromAddress()) keepScroll();
addOriginSecretToFetch();
