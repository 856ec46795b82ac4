package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// maxErrorBody is how much of a failure's body the model is shown.
const maxErrorBody = 4096

// An HTTP posts the arguments to a URL. The response's body is the result.
type HTTP struct {
	URL     string
	Header  http.Header
	Timeout time.Duration // zero means DefaultTimeout
}

// Run implements Runner.
func (h HTTP) Run(ctx context.Context, arguments string) (string, error) {
	ctx, cancel := WithTimeout(ctx, h.Timeout)
	defer cancel()
	resp, err := h.post(ctx, arguments)
	if err != nil {
		return "", requestError(ctx, "the tool cannot be reached", err)
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		words, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // the status says enough without them
		return "", WithWords(fmt.Errorf("the tool failed (HTTP %s)", resp.Status), strings.TrimSpace(strings.ToValidUTF8(string(words), "\uFFFD")))
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, MaxResult+1))
	switch {
	case err != nil:
		return "", requestError(ctx, "the tool's answer broke off", err)
	case len(body) > MaxResult:
		return "", ErrTooLarge
	}
	return string(body), nil
}

func (h HTTP) post(ctx context.Context, arguments string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, h.URL, strings.NewReader(arguments))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	return Client(h.Header).Do(req)
}

// Client returns a client that adds header to every request. It follows only
// the redirects that keep the method, the body and the origin, so that neither
// arguments nor credentials are lost or sent elsewhere.
func Client(header http.Header) *http.Client {
	return &http.Client{
		Transport: withHeader(header),
		CheckRedirect: func(req *http.Request, via []*http.Request) error {
			if first := via[0]; len(via) >= 10 || req.Method != first.Method ||
				req.URL.Host != first.URL.Host || req.URL.Scheme != first.URL.Scheme {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

type withHeader http.Header

func (h withHeader) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	for name, values := range h {
		req.Header[name] = values
	}
	return http.DefaultTransport.RoundTrip(req)
}

// requestError explains a failed request by why ctx ended, if it has. It leaves
// out the URL, which may hold a credential.
func requestError(ctx context.Context, what string, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%s: %w", what, err)
}
