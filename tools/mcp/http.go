package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"toolstep/tools"
)

// maxRefusal is how much of an HTTP error's body is quoted.
const maxRefusal = 1024

// An httpLink is a server's URL. It is its own client's transport, to hear what
// the SDK leaves out of its errors.
type httpLink struct {
	sdk.StreamableClientTransport
	next    http.RoundTripper
	heard   *tap
	refusal atomic.Pointer[error] // why the latest message was not taken, or nil
}

func newHTTPLink(config Config, heard *tap) *httpLink {
	client := tools.Client(config.Header)
	l := &httpLink{next: client.Transport, heard: heard}
	client.Transport = l
	l.StreamableClientTransport = sdk.StreamableClientTransport{
		Endpoint: config.URL, HTTPClient: client, DisableStandaloneSSE: true, MaxEventSize: maxMessage,
	}
	return l
}

func (l *httpLink) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := l.next.RoundTrip(req)
	if req.Method != http.MethodPost {
		return resp, err
	}
	var refusal error
	switch {
	case err != nil:
		refusal = fmt.Errorf("it cannot be reached: %w", err)
	case resp.StatusCode/100 != 2:
		words, _ := io.ReadAll(io.LimitReader(resp.Body, maxRefusal)) // the status says enough without them
		resp.Body = readCloser{io.MultiReader(bytes.NewReader(words), resp.Body), resp.Body}
		refusal = tools.WithWords(errors.New("HTTP "+resp.Status), strings.Join(strings.Fields(string(words)), " "))
	default:
		resp.Body = l.heard.on(spellOutBody(resp))
	}
	l.refusal.Store(&refusal)
	return resp, err
}

func (l *httpLink) explain(err error) error {
	if refusal := l.refusal.Load(); refusal != nil && *refusal != nil {
		return *refusal
	}
	return err
}

func (l *httpLink) close() {}

// isAnswer reports whether err is a server's own answer to a request.
func isAnswer(err error) bool {
	_, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && !errors.Is(err, sdk.ErrConnectionClosed)
}
