package convert

import (
	"slices"

	"github.com/tidwall/gjson"

	"toolstep/transcripts/wire"
)

// foreignAPIs have messages that could pass for those of Chat Completions, with
// their calls and results unseen.
var foreignAPIs = []struct {
	name     string
	settings []string // top-level keys
	marks    []string // paths in a message
}{
	{"Bedrock's Converse API", []string{"toolConfig", "inferenceConfig", "modelId"}, []string{"content.#(toolUse)", "content.#(toolResult)"}},
	{"Gemini's own API", []string{"generationConfig", "systemInstruction"}, []string{"parts.#(functionCall)", "parts.#(functionResponse)", "parts.#(function_call)"}},
	{"the Vercel AI SDK", nil, []string{"content.#(toolCallId)", "parts.#(toolCallId)"}},
}

// foreignAPI names the API of a request that toolstep would misread, or returns "".
func foreignAPI(r *wire.Request) string {
	var odd []gjson.Result
	for _, m := range r.Messages(0) {
		if slices.ContainsFunc(m.Items, func(i wire.Item) bool { return i.Kind != wire.Media }) || m.Text == "" && len(m.Calls)+len(m.Results) == 0 {
			odd = append(odd, gjson.Parse(m.Raw))
		}
	}
	for _, api := range foreignAPIs {
		set := func(key string) bool { return r.Member(key) != "" }
		marked := func(message gjson.Result) bool { return firstOf(message, api.marks...).Exists() }
		if len(odd) > 0 && slices.ContainsFunc(api.settings, set) || slices.ContainsFunc(odd, marked) {
			return api.name
		}
	}
	return ""
}

func unread(api string) string {
	return "a conversation for " + api + ", which is none of Chat Completions, Responses and Anthropic Messages"
}
