// `npm run check`: lint and format, layers, types, schema drift.
import { install, run, runTool } from "./checkout.mjs";

install();
runTool("biome", ["check", "--error-on-warnings", "."]);
run(process.execPath, ["infra/check-layers.mjs"]);
runTool("turbo", ["run", "types", "--output-logs=errors-only"]);
runTool("tsc", ["-p", "infra"]);
runTool("tsx", ["infra/schema/check-drift.ts"]);
