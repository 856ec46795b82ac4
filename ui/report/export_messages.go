package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"toolstep/transcripts"
	"toolstep/transcripts/wire"
)

// writeMessages writes the conversation that ends with the last round, in its
// API's own shapes. System text that the API keeps apart becomes the first message.
func writeMessages(w io.Writer, t *transcripts.Transcript, rounds []*transcripts.Round) error {
	last := rounds[len(rounds)-1]
	chain := []*transcripts.Round{last}
	for r := last; r.Request != nil && r.Request.ServerHistory && r.Parent != nil; r = r.Parent {
		chain = append(chain, r.Parent)
	}
	messages := []any{}
	for _, r := range slices.Backward(chain) {
		whole, err := continued(r, r == last && len(t.Children(r)) == 0)
		if err != nil {
			return fmt.Errorf("round %d cannot be written as messages: %w", r.N, err)
		}
		if len(messages) == 0 && whole.System != "" && (whole.Len() == 0 || whole.Message(0).Role != wire.FromSystem) {
			messages = append(messages, textMessage{wire.FromSystem, whole.System})
		}
		for _, m := range whole.Messages(0) {
			if wire.IsObject(m.Raw) {
				messages = append(messages, json.RawMessage(m.Raw))
			} else {
				messages = append(messages, textMessage{m.Role, m.Text})
			}
		}
	}
	return JSON(w, messages)
}

type textMessage struct {
	Role    wire.Role `json:"role"`
	Content string    `json:"content"`
}

// continued returns r's request with its reply appended and, if asked for, the
// results that the built-in loop got for it.
func continued(r *transcripts.Round, withOutcomes bool) (request *wire.Request, err error) {
	request = r.Request
	if request == nil {
		if request, err = wire.NewRequest(r.API, wire.Start{}); err != nil {
			return nil, err
		}
	}
	if request.Err != nil || r.Reply == nil || r.Reply.Error != "" {
		return request, request.Err
	}
	turn, err := r.Reply.Turn()
	if err != nil {
		return nil, err
	}
	request, err = request.Append(turn...)
	for i, o := range r.Outcomes {
		if err == nil && withOutcomes && o.How != transcripts.Undecided && i < len(r.Reply.Calls) {
			request, err = request.AddResult(r.Reply.Calls[i], o.Content, o.IsError)
		}
	}
	return request, err
}
