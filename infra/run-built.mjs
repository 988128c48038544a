// Installs and builds what is not current, then runs the TypeScript program that its first argument names.
import { pathToFileURL } from "node:url";
import { build, endWithParent, install } from "./checkout.mjs";

endWithParent();
install();
build();

const [program] = process.argv.splice(2, 1);
const { register } = await import("tsx/esm/api");
register();
await import(pathToFileURL(program).href);
