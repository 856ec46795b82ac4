package wire

import (
	"net/http"

	"github.com/tidwall/gjson"
)

// ReplyAt returns the assistant's turn in messages [from, to) as the reply that
// would have led to it.
func (r *Request) ReplyAt(from, to int) *Reply {
	doc, finish := r.API.blankReply(r.Model, Usage{}), FinishStop
	for i := from; i < to; i++ {
		m := r.Message(i)
		doc = r.API.addEntry(doc, gjson.Parse(m.Raw))
		if len(m.Calls) > 0 {
			finish = FinishCalls
		}
	}
	return ReadReply(r.API, http.StatusOK, r.API.setFinish(doc, finish))
}
