package tools

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestHTTP(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another origin was asked") }))
	defer other.Close()
	mux := http.NewServeMux()
	mux.HandleFunc("POST /echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintln(w, r.Header.Get("Content-Type"), r.Header.Get("X-Token"), string(body))
	})
	mux.Handle("/moved", http.RedirectHandler("/echo", http.StatusTemporaryRedirect))
	mux.Handle("/login", http.RedirectHandler("/echo", http.StatusFound))
	mux.Handle("/away", http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	mux.HandleFunc("/missing", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no such order", http.StatusNotFound) })
	mux.HandleFunc("/flood", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Repeat("x", MaxResult+1)) })
	mux.HandleFunc("/stall", func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	server := httptest.NewServer(mux)
	defer server.Close()

	for path, want := range map[string]string{
		"/echo":    "application/json t {\"id\":1}\n",
		"/moved":   "application/json t {\"id\":1}\n",
		"/login":   "error: the tool failed (HTTP 302 Found)",
		"/away":    "error: the tool failed (HTTP 307 Temporary Redirect)",
		"/missing": "error: the tool failed (HTTP 404 Not Found): no such order",
		"/flood":   "error: " + ErrTooLarge.Error(),
		"/stall":   "error: the tool timed out after 20ms and was stopped",
	} {
		tool := HTTP{URL: server.URL + path, Header: http.Header{"X-Token": {"t"}}}
		if path == "/stall" {
			tool.Timeout = 20 * time.Millisecond
		}
		got, err := tool.Run(t.Context(), `{"id":1}`)
		if err != nil {
			got = "error: " + err.Error()
		}
		if got != want {
			t.Errorf("%s: got %.100q, want %q", path, got, want)
		}
	}
}

func TestHTTPErrorsLeaveOutTheURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	_, err := HTTP{URL: server.URL + "/?key=hush"}.Run(t.Context(), "{}")
	if err == nil || !strings.Contains(err.Error(), "cannot be reached") || strings.Contains(err.Error(), "hush") {
		t.Errorf("got %v", err)
	}
}
