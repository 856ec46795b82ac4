package wire

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	// incidentalKeys hold what differs between two runs that did the same.
	incidentalKeys = []string{
		"call_id", "tool_use_id", "tool_id", "approval_request_id", "container_id", "file_id",
		"encrypted_content", "encrypted_index", "encrypted_stdout", "cache_control",
	}
	// authoredKeys hold what the model asked for, where an id is as telling as any value.
	authoredKeys = []string{"input", "arguments", "action"}
)

// Canonical returns the item's JSON without generated ids, encrypted text and
// nulls. It is for comparing, not for sending.
func (i Item) Canonical() string { return withoutIncidentals(gjson.Parse(i.Raw)) }

func withoutIncidentals(value gjson.Result) string {
	var kept []string
	switch {
	case value.IsArray():
		for _, element := range value.ForEach {
			kept = append(kept, withoutIncidentals(element))
		}
		return rawList(kept)
	case !value.IsObject():
		return value.Raw
	}
	for key, member := range value.ForEach {
		switch {
		case member.Type == gjson.Null, slices.Contains(incidentalKeys, key.Str):
		case key.Str == "id" && value.Get("type").Exists(): // with no type, it is a tool's own data
		case slices.Contains(authoredKeys, key.Str):
			kept = append(kept, key.Raw+":"+member.Raw)
		default:
			kept = append(kept, key.Raw+":"+withoutIncidentals(member))
		}
	}
	return "{" + strings.Join(kept, ",") + "}"
}
