import OpenAI from "openai";

import * as weather from "./weather.mjs";

const { responses } = new OpenAI(weather.options);
const input = [{ role: "user", content: weather.prompt }];
const tools = [{ type: "function", ...weather.tool, parameters: weather.schema }];

const ask = (request) => (weather.stream ? responses.stream(request).finalResponse() : responses.create(request));

for (const _ of weather.rounds()) {
  const { output } = await ask({ model: "gpt-5.4", input, tools });
  const calls = output.filter((item) => item.type === "function_call");
  if (!calls.length) {
    const parts = output.filter((item) => item.type === "message").flatMap((item) => item.content);
    console.log("final", parts.map((part) => part.text).join(""));
    break;
  }
  input.push(...output);
  for (const call of calls) {
    const result = weather.run(call.name, JSON.parse(call.arguments));
    input.push({ type: "function_call_output", call_id: call.call_id, output: result });
  }
}
