/**
 * OAuth's endpoints, from the handlers of the SDK's router, which bring CORS and the PKCE check. Its authorization
 * handler is left out, because it sends errors to any registered address unasked: that endpoint is the consent page.
 */
import { metadataHandler } from "@modelcontextprotocol/sdk/server/auth/handlers/metadata.js";
import { clientRegistrationHandler } from "@modelcontextprotocol/sdk/server/auth/handlers/register.js";
import { revocationHandler } from "@modelcontextprotocol/sdk/server/auth/handlers/revoke.js";
import { tokenHandler } from "@modelcontextprotocol/sdk/server/auth/handlers/token.js";
import type { OAuthServerProvider } from "@modelcontextprotocol/sdk/server/auth/provider.js";
import type { OAuthMetadata } from "@modelcontextprotocol/sdk/shared/auth.js";
import express, { type Router } from "express";
import { MCP_PATH, mcpUrl } from "../core/links.ts";
import type { Services } from "../core/services.ts";
import { addressGroup, clientAddress } from "../platform/network/client-address.ts";
import { createProvider, GRANT_TYPES } from "./provider.ts";

const RESOURCE_METADATA_ROOT = "/.well-known/oauth-protected-resource";
export const RESOURCE_METADATA_PATH = RESOURCE_METADATA_ROOT + MCP_PATH;

/** From one address, which an office or a proxy shares. */
export const REGISTRATIONS_PER_HOUR = 100;
/** A real one is under a kilobyte. */
const REGISTRATION_BYTES = 16 * 1024;

const AUTH_METHODS = ["none", "client_secret_post"];

function describeServer(url: string): OAuthMetadata {
  return {
    issuer: url,
    authorization_endpoint: `${url}/oauth/authorize`,
    token_endpoint: `${url}/oauth/token`,
    registration_endpoint: `${url}/oauth/register`,
    revocation_endpoint: `${url}/oauth/revoke`,
    response_types_supported: ["code"],
    grant_types_supported: GRANT_TYPES,
    code_challenge_methods_supported: ["S256"],
    token_endpoint_auth_methods_supported: AUTH_METHODS,
    revocation_endpoint_auth_methods_supported: AUTH_METHODS,
    client_id_metadata_document_supported: true,
    authorization_response_iss_parameter_supported: true,
  };
}

export function createOauthRoutes(services: Services): Router {
  const { url } = services.config;
  // These handlers call neither of the two methods that it lacks.
  const provider = createProvider(services) as OAuthServerProvider;
  const resource = metadataHandler({
    resource: mcpUrl(services),
    resource_name: "Handback",
    authorization_servers: [url],
    bearer_methods_supported: ["header"],
  });
  const register = clientRegistrationHandler({
    clientsStore: provider.clientsStore,
    clientIdGeneration: false,
    rateLimit: { max: REGISTRATIONS_PER_HOUR, keyGenerator: (request) => addressGroup(clientAddress(request)) },
  });
  // Codes and tokens cannot be guessed, and a limit by address would let a stranger behind the same proxy sign agents out.
  const unlimited = { provider, rateLimit: false } as const;
  return express
    .Router()
    .use([RESOURCE_METADATA_PATH, RESOURCE_METADATA_ROOT], resource)
    .use("/.well-known/oauth-authorization-server", metadataHandler(describeServer(url)))
    .use("/oauth/register", express.json({ limit: REGISTRATION_BYTES, inflate: false }), register)
    .use("/oauth/token", tokenHandler(unlimited))
    .use("/oauth/revoke", revocationHandler(unlimited));
}
