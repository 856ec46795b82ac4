"""A loop with a common fault, for probe to find: it answers only the first call of a reply."""

import json

from openai import OpenAI

import weather

client = OpenAI()
messages = [{"role": "user", "content": weather.PROMPT}]
tools = [{"type": "function", "function": {**weather.TOOL, "parameters": weather.SCHEMA}}]

for _ in weather.rounds():
    message = client.chat.completions.create(model="gpt-5.4", messages=messages, tools=tools).choices[0].message
    if not message.tool_calls:
        break
    call = message.tool_calls[0]
    result = weather.run(call.function.name, json.loads(call.function.arguments))
    messages += [message, {"role": "tool", "tool_call_id": call.id, "content": result}]
