// The cloud without its pages, as a process of its own that a test can kill.
import { parseConfig } from "../../apps/cloud/src/platform/config/config.ts";
import { createLogger } from "../../apps/cloud/src/platform/monitoring/log.ts";
import { openPlatform } from "../../apps/cloud/src/platform/platform.ts";
import { createServices } from "../../apps/cloud/src/server/create-services.ts";
import { listen } from "../../apps/cloud/src/server/listen.ts";

const platform = await openPlatform(parseConfig(process.env), { log: createLogger() });
await listen(createServices(platform), platform.checkReady);
console.log("listening");
