package transcripts

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"

	"toolstep/transcripts/wire"
)

// BenchmarkRecord measures what a proxy does for a request that differs from a
// known one in its last message.
func BenchmarkRecord(b *testing.B) {
	for _, rounds := range []int{2, 200} {
		tr := workload{api: wire.Chat}.run(rounds)
		last := tr.Rounds[rounds-1]
		body := must(last.Request.AppendUser("000000000")).Bytes()
		number := body[bytes.LastIndex(body, []byte("000000000")):]
		b.Run(fmt.Sprint(len(body)/1000, "KB"), func(b *testing.B) {
			mask := &Mask{}
			mask.Add(testKey)
			rec := must(Create(filepath.Join(b.TempDir(), "t.jsonl"), false, tr, mask))
			defer rec.Close()
			for i := 0; b.Loop(); i++ {
				copy(number, fmt.Sprintf("%09d", i))
				reply := *last.Reply
				r := &Round{API: last.API, URL: last.URL, Header: last.Header, Request: wire.ReadRequest(last.API, body, tr.Likely()...)}
				tr.Add(r)
				r.Reply, r.ReplyHeader = &reply, last.ReplyHeader
				tr.Link(r)
				must(0, rec.Save(r))
			}
		})
	}
}

func BenchmarkRead(b *testing.B) {
	for _, rounds := range []int{200, 2000} {
		file := fileOf(b, workload{api: wire.Chat, clock: true}.run(rounds))
		b.Run(fmt.Sprint(rounds), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(load(file))
			}
		})
	}
}
