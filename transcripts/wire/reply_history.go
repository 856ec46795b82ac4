package wire

import "net/http"

// ReplyAt returns the assistant's turn in messages [from, to) as the reply that
// would have led to it.
func (r *Request) ReplyAt(from, to int) *Reply {
	var entries []*Message
	calls := 0
	for i := from; i < to; i++ {
		m := r.Message(i)
		entries, calls = append(entries, m), calls+len(m.Calls)
	}
	doc := r.API.putTurn(r.API.blankReply(r.Model, Usage{}), entries)
	return ReadReply(r.API, http.StatusOK, r.API.setFinish(doc, usualFinish(calls)))
}
