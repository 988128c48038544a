// A real Redis on loopback, for a test with the tag "services".
import { startPrivateRedis } from "../../apps/cloud/src/embedded/redis.ts";
import { requireService } from "../../infra/test-programs.mjs";
import { makeScratchFolder } from "./scratch.ts";

export const startTestRedis = () => startPrivateRedis(makeScratchFolder("redis"), requireService("redis"));
