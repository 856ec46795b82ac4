// A weather agent that streams its answer.
//
//     npm install
//     toolstep attach -- node agent.mjs
//
// With no key, on replies recorded from the demos' scripted model:
//
//     toolstep replay ../transcripts/node.jsonl -- node agent.mjs

import OpenAI from "openai";

const tools = [
  {
    type: "function",
    function: {
      name: "get_weather",
      description: "Current weather for a city",
      parameters: {
        type: "object",
        properties: { city: { type: "string" } },
        required: ["city"],
        additionalProperties: false,
      },
    },
  },
];

function getWeather({ city }) {
  return { temp_c: { beijing: 21, oslo: 4 }[city.toLowerCase()] ?? 15 };
}

const client = new OpenAI();
const prompt = process.argv.slice(2).join(" ") || "Beijing or Oslo: which is warmer?";
const messages = [{ role: "user", content: prompt }];

for (;;) {
  const message = await client.chat.completions
    .stream({ model: "gpt-5.4", messages, tools })
    .on("content", (text) => process.stdout.write(text))
    .finalMessage();
  if (!message.tool_calls?.length) break;
  messages.push(message);
  for (const call of message.tool_calls) {
    const result = getWeather(JSON.parse(call.function.arguments));
    messages.push({ role: "tool", tool_call_id: call.id, content: JSON.stringify(result) });
  }
}
console.log();
