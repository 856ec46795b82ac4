package wire

import (
	"cmp"

	"github.com/tidwall/gjson"
)

// ToolChoice returns what the request lets the model call, in the same words for
// every API: auto, none, required, a tool's name, or else the value as written.
func (r *Request) ToolChoice() string {
	choice := gjson.Parse(cmp.Or(r.Member("tool_choice"), r.Member("function_call")))
	word := choice.String()
	if choice.IsObject() && !choice.Get("tools").Exists() && !choice.Get("allowed_tools").Exists() {
		word = firstAt(choice, "name", "function.name", "custom.name", "type")
	}
	if word == "any" {
		return "required"
	}
	return cmp.Or(word, "auto")
}

// ParallelCalls reports whether the request lets the model make several calls at once.
func (r *Request) ParallelCalls() bool {
	return r.Member("parallel_tool_calls") != "false" && !gjson.Get(r.Member("tool_choice"), "disable_parallel_tool_use").Bool()
}
