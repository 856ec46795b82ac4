package coding_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"toolstep/transcripts/coding"
)

type flushWriter interface {
	io.WriteCloser
	Flush() error
}

var encoders = []struct {
	header string
	new    func(io.Writer) flushWriter
}{
	{"GZip", func(w io.Writer) flushWriter { return gzip.NewWriter(w) }},
	{"deflate", func(w io.Writer) flushWriter { return zlib.NewWriter(w) }},
	{"deflate", func(w io.Writer) flushWriter { f, _ := flate.NewWriter(w, flate.BestSpeed); return f }},
	{"identity, br", func(w io.Writer) flushWriter { return brotli.NewWriter(w) }},
	{"zstd", func(w io.Writer) flushWriter { z, _ := zstd.NewWriter(w); return z }},
}

func TestAStreamIsDecodedAsItArrives(t *testing.T) {
	for _, e := range encoders {
		r, w := io.Pipe()
		read := make(chan struct{})
		go func() {
			encoder := e.new(w)
			_, _ = io.WriteString(encoder, "first")
			encoder.Flush()
			<-read
			_, _ = io.WriteString(encoder, "second")
			encoder.Close()
			w.Close()
		}()
		decoded, err := coding.Decode(e.header, r)
		if err != nil {
			t.Fatal(err)
		}
		first := make([]byte, len("first"))
		_, _ = io.ReadFull(decoded, first)
		close(read)
		if rest, err := io.ReadAll(decoded); err != nil || string(first)+string(rest) != "firstsecond" {
			t.Errorf("%s: got %q, %q, %v", e.header, first, rest, err)
		}
		decoded.Close()
	}
}

func TestCodingsAreUndoneLastFirst(t *testing.T) {
	var body bytes.Buffer
	outer := brotli.NewWriter(&body)
	inner := gzip.NewWriter(outer)
	_, _ = io.WriteString(inner, "text")
	inner.Close()
	outer.Close()
	decoded, err := coding.Decode("gzip, br", &body)
	if err != nil {
		t.Fatal(err)
	}
	if text, err := io.ReadAll(decoded); err != nil || string(text) != "text" {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestErrorsNameTheCoding(t *testing.T) {
	for _, header := range []string{"compress", "gzip"} {
		if _, err := coding.Decode(header, strings.NewReader("plain text, as it happens")); err == nil || !strings.Contains(err.Error(), header) {
			t.Errorf("%s: got %v", header, err)
		}
	}
}
