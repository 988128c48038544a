/** Next runs this in the browser before any page's code, and before its router reads the address. */
import { addOriginSecretToFetch, removePassFromAddress } from "./ui/browser/origin-secret.ts";

removePassFromAddress();
addOriginSecretToFetch();
