// A real MCP client, as an agent would hold one.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

export type TestAgent = Awaited<ReturnType<typeof connectAgent>>;

export async function connectAgent(endpoint: string, token: string) {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(endpoint), { requestInit }));

  async function attempt(name: string, input: object = {}) {
    const result = await client.callTool({ name, arguments: { ...input } });
    return { text: result.content.map((part) => part.text).join("\n"), isError: result.isError === true };
  }

  return {
    client,
    attempt,
    /** The tool's text. Throws if it refused. */
    async call(name: string, input?: object): Promise<string> {
      const { text, isError } = await attempt(name, input);
      if (isError) throw new Error(`${name} refused: ${text}`);
      return text;
    },
    /** The refusal's text. Throws if the tool did not refuse. */
    async refusal(name: string, input?: object): Promise<string> {
      const { text, isError } = await attempt(name, input);
      if (!isError) throw new Error(`${name} did not refuse: ${text}`);
      return text;
    },
  };
}

/** Calls `ask_user` through `call`, and keeps waiting as the tool says to. */
export async function askUntilAnswered(call: (input: object) => Promise<string>, question: string) {
  for (let input: object = { question }; ; ) {
    const text = await call(input);
    const ask = /^No answer yet to question (\w+)/.exec(text)?.[1];
    if (!ask) return text;
    input = { ask };
  }
}
