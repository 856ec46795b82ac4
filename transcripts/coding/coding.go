// Package coding undoes the Content-Encoding of an HTTP body.
package coding

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// maxWindow bounds the memory that a zstd frame may ask for.
const maxWindow = 64 << 20

var decoders = map[string]func(io.Reader) (io.ReadCloser, error){
	"gzip":    gunzip,
	"x-gzip":  gunzip,
	"deflate": inflate,
	"br":      func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(brotli.NewReader(r)), nil },
	"zstd":    unzstd,
}

// Decode returns r without the codings that a Content-Encoding header lists.
// It decodes as it is read, so a stream stays a stream, and the caller bounds
// the size. Closing the result does not close r.
func Decode(contentEncoding string, r io.Reader) (io.ReadCloser, error) {
	decoded := &layers{Reader: r}
	for _, name := range slices.Backward(strings.Split(strings.ToLower(contentEncoding), ",")) {
		name = strings.TrimSpace(name)
		if name == "" || name == "identity" {
			continue
		}
		decode, ok := decoders[name]
		if !ok {
			decoded.Close()
			return nil, fmt.Errorf("the body is encoded as %q; toolstep reads gzip, deflate, br and zstd", name)
		}
		next, err := decode(decoded.Reader)
		if err != nil {
			decoded.Close()
			return nil, fmt.Errorf("the body is not the %s that its header says: %w", name, err)
		}
		decoded.Reader, decoded.open = next, append(decoded.open, next)
	}
	return decoded, nil
}

// layers reads from the last of a stack of decoders.
type layers struct {
	io.Reader
	open []io.Closer
}

// Close frees the decoders. Their errors have already come from Read.
func (l *layers) Close() error {
	for _, decoder := range l.open {
		decoder.Close()
	}
	return nil
}

func gunzip(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }

// inflate reads both forms that servers call deflate: with a zlib header, and without.
func inflate(r io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(2)
	if err != nil {
		return nil, err
	}
	if head[0]&0x0f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
		return zlib.NewReader(buffered)
	}
	return flate.NewReader(buffered), nil
}

func unzstd(r io.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}
