package wire

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// Paused reports whether the provider broke off a long turn, and goes on with
// it when the reply is sent back.
func (r *Reply) Paused() bool { return r.Reason == "pause_turn" }

// Unfinished says why a reply is neither a final text nor a turn that results
// for its calls would complete, or returns "".
func (r *Reply) Unfinished() string {
	if kind := r.builtInCall(); kind != "" {
		return fmt.Sprintf("the model waits for an answer to its %s, which only a client with that built-in tool can give", kind)
	}
	switch {
	case len(r.Calls) > 0 || r.Paused():
	case r.Reason == "queued" || r.Reason == "in_progress":
		return fmt.Sprintf("the response is still %s; ask without background mode", r.Reason)
	case r.Reason == "content_filter":
		return "the provider's filter ended the reply (content_filter)"
	case r.Reason == "incomplete" || r.Reason == "cancelled":
		return "the response is " + r.Reason
	case r.Text != "":
	case r.Finish == FinishLength:
		return fmt.Sprintf("the token limit ended the reply before any text (%s); raise it", r.Reason)
	case r.Finish != FinishStop && r.Reason != "":
		return fmt.Sprintf("the reply ended with neither text nor calls (%s)", r.Reason)
	}
	return ""
}

// clientCalls are the items that a client must answer, unless the provider has.
var clientCalls = []string{"apply_patch_call", "computer_call", "local_shell_call", "shell_call", "mcp_approval_request"}

// builtInCall returns the type of an item that waits for the client's answer, or "".
func (r *Reply) builtInCall() string {
	for i, item := range r.Items {
		if item.Kind != ProviderTool {
			continue
		}
		kind := gjson.Get(item.Raw, "type").Str
		forClient := slices.Contains(clientCalls, kind) || gjson.Get(item.Raw, "execution").Str == "client"
		if forClient && !slices.ContainsFunc(r.Items[i+1:], func(answer Item) bool { return answer.ID == item.ID }) {
			return kind
		}
	}
	return ""
}
