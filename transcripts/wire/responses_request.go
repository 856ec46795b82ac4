package wire

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"toolstep/tools"
	"toolstep/tools/rawjson"
)

func (responses) layout() requestLayout {
	return requestLayout{
		history: "input", system: "instructions", textHistory: true,
		resultID: "call_id", resultContent: "output", inputText: "input_text", outputText: "output_text",
	}
}

func (responses) readMessage(object gjson.Result) Message {
	kind := object.Get("type").Str
	switch {
	case kind == "message", kind == "" && object.Get("role").Exists():
		text, items := readContent(object.Get("content"))
		return Message{Role: readRole(object), Text: text, Items: items}
	case kind == "function_call", kind == "custom_tool_call":
		call := Call{ID: stringOrRaw(object.Get("call_id")), Name: object.Get("name").Str, Custom: kind != "function_call"}
		call.Arguments = stringOrRaw(object.Get(responsesArgumentsKey(call)))
		return Message{Role: FromAssistant, Calls: []Call{call}}
	case kind == "function_call_output", kind == "custom_tool_call_output":
		text, items := readContent(object.Get("output"))
		return Message{Role: FromTool, Results: []Result{{ID: stringOrRaw(object.Get("call_id")), Content: text, Items: items}}}
	}
	m := Message{Role: FromAssistant, Items: []Item{readItem(object)}}
	switch {
	case object.Get("role").Exists():
		m.Role = readRole(object)
	case object.Get("execution").Str == "server": // part of the model's own turn
	case strings.HasSuffix(kind, "_output"), strings.HasSuffix(kind, "_response"):
		m.Role = FromTool
	}
	return m
}

func responsesArgumentsKey(c Call) string {
	if c.Custom {
		return "input"
	}
	return "arguments"
}

func (responses) firstRequest(s Start) ([]byte, error) {
	type tool struct {
		Type string `json:"type"`
		toolHeading
		Parameters json.RawMessage `json:"parameters,omitempty"`
		Strict     *bool           `json:"strict,omitempty"` // left out, it would mean true
	}
	body := struct {
		Model        string     `json:"model"`
		Instructions string     `json:"instructions,omitempty"`
		Input        []struct{} `json:"input"`
		Tools        []tool     `json:"tools,omitempty"`
		Stream       bool       `json:"stream,omitempty"`
	}{Model: s.Model, Instructions: s.System, Input: []struct{}{}, Stream: s.Stream}
	for _, t := range s.Tools {
		declared := tool{Type: "custom", toolHeading: toolHeading{t.Name, t.Description}}
		if t.Kind == tools.Function {
			declared.Type, declared.Parameters, declared.Strict = "function", schemaOf(t), &t.Strict
		}
		body.Tools = append(body.Tools, declared)
	}
	return json.Marshal(body)
}

func (responses) resultEntry(c Call, content string, _ bool) string {
	kind := "function_call_output"
	if c.Custom {
		kind = "custom_tool_call_output"
	}
	return `{"type":"` + kind + `","call_id":` + rawjson.Quote(c.ID) + `,"output":` + rawjson.Quote(content) + `}`
}

func (responses) argumentsMember(c Call, text string) (path, key, value string, err error) {
	return "", responsesArgumentsKey(c), rawjson.Quote(text), nil
}
