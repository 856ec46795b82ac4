import json

from openai import OpenAI

import weather

client = OpenAI(**weather.OPTIONS)
items = [{"role": "user", "content": weather.PROMPT}]
tools = [{"type": "function", **weather.TOOL, "parameters": weather.SCHEMA}]


def ask(**request):
    if not weather.STREAM:
        return client.responses.create(**request)
    with client.responses.stream(**request) as stream:
        return stream.get_final_response()


for _ in weather.rounds():
    response = ask(model="gpt-5.4", input=items, tools=tools)
    calls = [item for item in response.output if item.type == "function_call"]
    if not calls:
        print("final", response.output_text)
        break
    items += response.output
    for call in calls:
        result = weather.run(call.name, json.loads(call.arguments))
        items.append({"type": "function_call_output", "call_id": call.call_id, "output": result})
