package wire

// Inline returns r with an earlier request's history and its reply written out,
// in place of the reference to the provider's copy of them.
func (r *Request) Inline(earlier *Request, reply *Reply) (*Request, error) {
	turn, err := reply.Turn()
	if err != nil {
		return nil, err
	}
	var entries []string
	for _, message := range earlier.Messages(0) {
		entries = append(entries, message.Raw)
	}
	if earlier.historyIsText() {
		entries[0] = userEntry(entries[0])
	}
	if r, err = r.withoutMember("previous_response_id"); err != nil {
		return nil, err
	}
	return r.insert(0, append(entries, turn...)...)
}
