import Anthropic from "@anthropic-ai/sdk";

import * as weather from "./weather.mjs";

const client = new Anthropic(weather.options);
const messages = [{ role: "user", content: weather.prompt }];
const tools = [{ ...weather.tool, input_schema: weather.schema }];

const ask = (request) =>
  weather.stream ? client.messages.stream(request).finalMessage() : client.messages.create(request);

for (const _ of weather.rounds()) {
  const { content } = await ask({ model: "claude-sonnet-4-6", max_tokens: 1024, messages, tools });
  const calls = content.filter((block) => block.type === "tool_use");
  if (!calls.length) {
    console.log("final", content.map((block) => block.text).join(""));
    break;
  }
  const results = calls.map((call) => ({
    type: "tool_result",
    tool_use_id: call.id,
    content: weather.run(call.name, call.input),
  }));
  messages.push({ role: "assistant", content }, { role: "user", content: results });
}
