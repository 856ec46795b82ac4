// Package faults is the catalogue of what goes wrong in tool-calling loops.
// Each fault is derived from a real call and its tool's schema.
package faults

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"toolstep/tools"
	"toolstep/transcripts/wire"
)

// Target says what a fault spoils.
type Target int

// The targets.
const (
	OnText       Target = iota // the arguments, as text
	OnValues                   // the arguments, which stay a JSON object
	OnCall                     // the call or its reply
	OnConnection               // the exchange
	OnResult                   // the tool's result
)

// A Fault is one way to spoil a round.
type Fault struct {
	Kind        string
	Summary     string
	On          Target
	Disconnects bool

	spoil   spoiler             // for OnText, OnValues and OnCall
	status  int                 // for OnConnection
	result  func(string) string // for OnResult
	isError bool                // for OnResult
}

// A spoiler changes call i of a reply, or says why it cannot.
type spoiler func(r *wire.Reply, i int, tool tools.Tool) (*wire.Reply, error)

var catalogue = []Fault{
	{Kind: "truncated", Summary: "the arguments stop part-way", On: OnText, spoil: onText(truncated)},
	{Kind: "empty", Summary: "the arguments are empty text", On: OnText, spoil: onText(empty)},
	{Kind: "fenced", Summary: "the arguments are in a Markdown code fence", On: OnText, spoil: onText(fenced)},
	{Kind: "single-quotes", Summary: "the arguments are a Python literal", On: OnText, spoil: onText(singleQuotes)},
	{Kind: "trailing-comma", Summary: "a comma follows the last argument", On: OnText, spoil: onText(trailingComma)},
	{Kind: "concatenated", Summary: "two objects are joined in one call", On: OnText, spoil: onText(concatenated)},
	{Kind: "double-encoded", Summary: "the object is inside a JSON string", On: OnText, spoil: onText(doubleEncoded)},
	{Kind: "not-an-object", Summary: "the arguments are an array", On: OnText, spoil: onText(notAnObject)},

	{Kind: "missing-required", Summary: "a required argument is left out", On: OnValues, spoil: onValues(missingRequired)},
	{Kind: "wrong-type", Summary: "an argument has the wrong type", On: OnValues, spoil: onValues(wrongType)},
	{Kind: "extra-property", Summary: "an undeclared argument is added", On: OnValues, spoil: onValues(extraProperty)},
	{Kind: "bad-enum", Summary: "a value is none of those allowed", On: OnValues, spoil: onValues(badEnum)},
	{Kind: "out-of-range", Summary: "a number is past its bound", On: OnValues, spoil: onValues(outOfRange)},
	{Kind: "null-value", Summary: "an argument is null where it may not be", On: OnValues, spoil: onValues(nullValue)},
	{Kind: "huge-string", Summary: "a string is 100 KB long", On: OnValues, spoil: onValues(hugeString)},

	{Kind: "unknown-tool", Summary: "the call names a tool that is not declared", On: OnCall, spoil: unknownTool},
	{Kind: "parallel-twin", Summary: "the call comes twice, each with its own id", On: OnCall, spoil: parallelTwin},
	{Kind: "stop-with-calls", Summary: "the finish reason does not announce the calls", On: OnCall, spoil: stopWithCalls},
	{Kind: "cut-off", Summary: "the token limit ends the reply inside the call", On: OnCall, spoil: cutOff},

	{Kind: "http-429", Summary: "the provider answers that the rate limit is reached", On: OnConnection, status: http.StatusTooManyRequests},
	{Kind: "http-500", Summary: "the provider answers with a server error", On: OnConnection, status: http.StatusInternalServerError},
	{Kind: "disconnect", Summary: "the connection drops with no reply", On: OnConnection, Disconnects: true},

	{Kind: "result-error", Summary: "the tool fails", On: OnResult, result: failure, isError: true},
	{Kind: "result-empty", Summary: "the result is empty", On: OnResult, result: nothing},
	{Kind: "result-huge", Summary: "the result is 200 KB long", On: OnResult, result: hugeResult},
}

// ErrNotApplicable is wrapped, with the reason, by the error of a fault that
// does not apply to a call.
var ErrNotApplicable = errors.New("the fault does not apply")

// All returns the catalogue, grouped by target.
func All() []Fault { return slices.Clone(catalogue) }

// Named returns the fault of a kind.
func Named(kind string) (Fault, error) {
	var kinds []string
	for _, f := range catalogue {
		if f.Kind == kind {
			return f, nil
		}
		kinds = append(kinds, f.Kind)
	}
	if meant := tools.Nearest(kind, kinds); meant != "" {
		return Fault{}, fmt.Errorf("unknown fault %q: did you mean %s?", kind, meant)
	}
	return Fault{}, fmt.Errorf("unknown fault %q: use one of %s", kind, strings.Join(kinds, ", "))
}

// Reply returns r with one call spoilt, always in the same way. Every error
// wraps ErrNotApplicable.
func (f Fault) Reply(r *wire.Reply, call int, tool tools.Tool) (*wire.Reply, error) {
	switch {
	case f.spoil == nil:
		return nil, fmt.Errorf("%w: it is not a fault of a call", ErrNotApplicable)
	case call < 0 || call >= len(r.Calls):
		return nil, fmt.Errorf("%w: the reply has no such call", ErrNotApplicable)
	}
	spoilt, err := f.spoil(r, call, tool)
	if err == nil && spoilt.Body == r.Body {
		err = errors.New("the reply already has it")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotApplicable, err)
	}
	return spoilt, nil
}

// Connection returns the error that answers a request in the provider's place,
// and headers that ask for a prompt retry. It returns nil for other faults,
// disconnect among them.
func (f Fault) Connection(api wire.API) (*wire.Reply, http.Header) {
	if f.status == 0 {
		return nil, nil
	}
	reply := wire.NewError(api, f.status, fmt.Sprintf("%s (the %s fault, injected by toolstep)", http.StatusText(f.status), f.Kind))
	return reply, http.Header{"Content-Type": {reply.ContentType()}, "Retry-After": {"1"}, "Retry-After-Ms": {"50"}}
}

// Result returns what the model gets in place of a result. Faults with another
// target leave it as it is.
func (f Fault) Result(content string) (text string, isError bool) {
	if f.result == nil {
		return content, false
	}
	return f.result(content), f.isError
}

const hugeResultSize = 200_000

func failure(string) string { return "Error: the tool failed: the service is unavailable." }

func nothing(string) string { return "" }

func hugeResult(content string) string { return repeatTo(content+"\n", hugeResultSize) }

// repeatTo repeats text until it is at least size bytes long, and longer than it was.
func repeatTo(text string, size int) string {
	if strings.TrimSpace(text) == "" {
		text = "filler "
	}
	return strings.Repeat(text, max((size+len(text)-1)/len(text), 2))
}
