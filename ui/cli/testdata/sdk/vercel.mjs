import { openai } from "@ai-sdk/openai";
import { generateText, jsonSchema, stepCountIs, streamText, tool } from "ai";

import * as weather from "./weather.mjs";

const request = {
  model: openai("gpt-5.4"),
  prompt: weather.prompt,
  stopWhen: stepCountIs(weather.maxRounds),
  tools: {
    [weather.tool.name]: tool({
      description: weather.tool.description,
      inputSchema: jsonSchema(weather.schema),
      execute: async (input) => weather.run(weather.tool.name, input),
    }),
  },
};

// Left to itself, streamText logs an error and carries on.
function onError({ error }) {
  console.error(error);
  process.exitCode = 1;
}

const result = weather.stream ? streamText({ ...request, onError }) : await generateText(request);
console.log("final", await result.text);
