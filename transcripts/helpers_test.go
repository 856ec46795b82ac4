package transcripts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"toolstep/transcripts/wire"
)

var allAPIs = []wire.API{wire.Chat, wire.Responses, wire.Anthropic}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func quote(s string) string { return string(must(json.Marshal(s))) }

func opening(api wire.API, prompt string) *wire.Request {
	return must(wire.NewRequest(api, wire.Start{Model: "m", System: "Be brief.", Prompt: prompt}))
}

func weather(id, city string) wire.Call {
	return wire.Call{ID: id, Name: "get_weather", Arguments: `{"city":` + quote(city) + `,"unit":"C"}`}
}

func saying(api wire.API, text string, calls ...wire.Call) *wire.Reply {
	return must(wire.NewReply(api, wire.Draft{Model: "m", Text: text, Calls: calls}))
}

// following returns the request that sends a reply back with these results.
func following(request *wire.Request, reply *wire.Reply, contents ...string) *wire.Request {
	var results []wire.Result
	for _, content := range contents {
		results = append(results, wire.Result{Content: content})
	}
	return must(must(request.Append(must(reply.Turn())...)).AppendResults(reply.Calls[:len(results)], results))
}

// add adds a round as a proxy does: from the request's bytes.
func add(t *Transcript, request *wire.Request, reply *wire.Reply) *Round {
	r := &Round{API: request.API, Request: wire.ReadRequest(request.API, request.Bytes(), t.Likely()...)}
	t.Add(r)
	r.Reply = reply
	t.Link(r)
	return r
}

// fileOf returns the bytes that a Recorder writes for a transcript.
func fileOf(t testing.TB, transcript *Transcript) []byte {
	t.Helper()
	rec := must(Create(filepath.Join(t.TempDir(), "t.jsonl"), false, transcript, nil))
	if err := rec.Close(); err != nil {
		t.Fatal(err)
	}
	return must(os.ReadFile(rec.Path()))
}

func load(file []byte) (*Transcript, error) { return Read(bytes.NewReader(file)) }

// A flatRound is a round as plain values.
type flatRound struct {
	Round
	parent int
	bodies [4]string
}

func flatten(r *Round) flatRound {
	f := flatRound{Round: *r}
	if r.Parent != nil {
		f.parent = r.Parent.N
	}
	for i, request := range []*wire.Request{r.Request, r.OriginalRequest} {
		if request != nil {
			f.bodies[i] = request.API.Name() + string(request.Bytes())
		}
	}
	for i, reply := range []*wire.Reply{r.Reply, r.OriginalReply} {
		if reply != nil {
			f.bodies[2+i] = fmt.Sprint(reply.API.Name(), reply.Status, reply.Body)
		}
	}
	f.Parent, f.Request, f.OriginalRequest, f.Reply, f.OriginalReply, f.Started = nil, nil, nil, nil, nil, r.Started.UTC()
	return f
}

func sameRounds(t rapid.TB, got, want []*Round) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d rounds, want %d", len(got), len(want))
	}
	for i := range got {
		if g, w := flatten(got[i]), flatten(want[i]); !reflect.DeepEqual(g, w) {
			t.Fatalf("round %d = %+v\nwant %+v", i+1, g, w)
		}
	}
}

// A workload is a run whose conversations each grow by about 2 KB a round.
type workload struct {
	api           wire.API
	conversations int  // interleaved; 0 means 1
	clock         bool // the system prompt changes in two places every round
	marker        bool // the last message has a cache_control
	talkative     bool // the growth is in the replies, not the results
	loop          bool // the results are Outcomes too
}

func prose(random *rand.Rand, n int) string {
	var out strings.Builder
	for out.Len() < n {
		fmt.Fprintf(&out, "%x ", random.Uint32())
	}
	return out.String()
}

// records returns JSON that takes about n bytes as a string in a request.
func records(random *rand.Rand, n int) string {
	var all []string
	for range n / 31 {
		all = append(all, fmt.Sprintf(`{"id":"%04x","s":"%02x"}`, random.UintN(1<<16), random.UintN(256)))
	}
	return "[" + strings.Join(all, ",") + "]"
}

func (w workload) run(rounds int) *Transcript {
	random, t := rand.New(rand.NewPCG(1, 2)), &Transcript{}
	requests, system := make([]*wire.Request, max(w.conversations, 1)), prose(random, 4000)
	for i := range rounds {
		c := i % len(requests)
		if requests[c] == nil {
			requests[c] = opening(w.api, fmt.Sprint("Conversation ", c))
		}
		sent := requests[c]
		if w.clock {
			sent = must(sent.WithSystem(fmt.Sprint("It is ", i*977, ". ", system, "Steps left: ", rounds-i)))
		}
		if last := sent.Len() - 1; w.marker {
			raw := sent.Message(last).Raw
			sent = must(must(sent.Truncate(last)).Append(raw[:len(raw)-1] + `,"cache_control":{"type":"ephemeral"}}`))
		}
		text, result := "", records(random, 1800)
		if w.talkative {
			text, result = prose(random, 1750), "ok"
		}
		reply := indented(saying(w.api, text, weather("", prose(random, 8))))
		r := add(t, sent, reply)
		r.URL, r.Started, r.Elapsed = "https://api.example.com/v1"+w.api.Path(), time.Unix(1e9+int64(i), 123456789), 1234567890
		r.Header = http.Header{"Content-Length": {fmt.Sprint(sent.Size())}, "User-Agent": {system[:400]}}
		r.ReplyHeader = http.Header{"Date": {r.Started.Format(http.TimeFormat)}, "X-Request-Id": {prose(random, 32)}, "Server": {system[:400]}}
		if w.loop {
			r.Outcomes = []Outcome{{How: Ran, Content: result}}
		}
		requests[c] = following(requests[c], reply, result)
	}
	return t
}

// indented returns a reply as OpenAI lays it out.
func indented(r *wire.Reply) *wire.Reply {
	var body bytes.Buffer
	must(0, json.Indent(&body, []byte(r.Body), "", "  "))
	return wire.ReadReply(r.API, r.Status, body.String())
}
