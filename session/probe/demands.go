package probe

import (
	"slices"

	"github.com/tidwall/gjson"

	"toolstep/tools"
	"toolstep/tools/schema"
	"toolstep/transcripts/wire"
)

// callable returns the tools that a request lets the model call, and whether it must call one.
func callable(r *wire.Request) (allowed []tools.Tool, forced bool) {
	choice := gjson.Parse(r.Member("tool_choice"))
	if inner := choice.Get("allowed_tools"); inner.Exists() {
		choice = inner
	}
	mode, listed := choice.Str, choice.Get("tools").Array()
	if choice.IsObject() {
		mode = first(choice, "mode", "type").Str
	}
	if chosenName(choice) != "" {
		mode, listed = "required", []gjson.Result{choice}
	}
	for _, tool := range r.Tools {
		isListed := slices.ContainsFunc(listed, func(entry gjson.Result) bool { return chosenName(entry) == tool.Name })
		if tool.Kind != tools.Other && mode != "none" && (len(listed) == 0 || isListed) && !slices.ContainsFunc(allowed, named(tool.Name)) {
			allowed = append(allowed, tool)
		}
	}
	return allowed, mode == "required" || mode == "any"
}

func chosenName(choice gjson.Result) string {
	return first(choice, "name", "function.name", "custom.name").Str
}

// finalText returns the model's last words, as JSON where the request asks for that.
func finalText(r *wire.Request) string {
	for _, key := range []string{"response_format", "text", "output_config", "output_format"} {
		format := gjson.Parse(r.Member(key))
		if inner := format.Get("format"); inner.Exists() {
			format = inner
		}
		if kind := format.Get("type").Str; kind == "json_schema" || kind == "json_object" {
			if text, err := schema.Example(first(format, "schema", "json_schema.schema").Raw); err == nil {
				return text
			}
		}
	}
	return "Done."
}

// first returns the value at the first of the paths that has one.
func first(value gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if found := value.Get(path); found.Exists() {
			return found
		}
	}
	return gjson.Result{}
}
