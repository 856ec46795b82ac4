package transcripts

// An Origin says where a round came from, for formats in which every round
// would otherwise look like a real exchange. It is a Source, or one of the two below.
type Origin string

const (
	splitFromBody Origin = "request body"
	splitFromList Origin = "message list"
)

// Origin returns r's origin, which is "" for an exchange with a live model.
func (t *Transcript) Origin(r *Round) Origin {
	switch {
	case !t.Split(r):
		return Origin(r.Source)
	case t.Body:
		return splitFromBody
	}
	return splitFromList
}

// SetOrigin restores what Origin gave for r. It ignores any other word.
func (t *Transcript) SetOrigin(r *Round, origin Origin) {
	t.Body, t.Bare = t.Body || origin == splitFromBody, t.Bare || origin == splitFromList
	switch source := Source(origin); source {
	case Scripted, Recorded, ByHand, Faulted:
		r.Source = source
	}
}
