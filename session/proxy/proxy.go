// Package proxy stands between an unmodified app and its providers.
//
// Each provider has a prefix and keeps its SDK's convention: /v1/X goes to the
// OpenAI upstream + /X, and /anthropic/X to the Anthropic upstream + /X.
// Requests and replies pass as they are, less their hop-by-hop headers, and a
// redirect is handed to the app, never followed.
package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strconv"
	"strings"
	"sync"
	"time"

	"toolstep/transcripts/wire"
)

// DefaultAddr is where to listen for an app that is started by hand.
const DefaultAddr = "127.0.0.1:7357"

const loopback = "127.0.0.1"

// silent keeps net/http from writing over the screen.
var silent = log.New(io.Discard, "", 0)

// A Server is a running proxy.
type Server struct {
	place    place
	routes   []route
	listener net.Listener
	server   *http.Server
}

// Listen starts a proxy that sends each request, addressed to its upstream,
// through next. An addr with no host is on loopback, and "" is a free port
// there. When an error from next has a Drop method that returns true, the app's
// connection is cut; any other error reaches the app as a 502.
func Listen(addr string, up Upstreams, next http.RoundTripper) (*Server, error) {
	routes, err := up.routes()
	if err != nil {
		return nil, err
	}
	host, port, err := splitAddr(addr)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	s := &Server{place: place{host, listener.Addr().(*net.TCPAddr).AddrPort()}, routes: routes, listener: listener}
	for i := range routes {
		r := &routes[i]
		if s.place.is(r.upstream) {
			listener.Close()
			return nil, fmt.Errorf("the upstream %s is this proxy itself; unset %s, or name the provider with %s",
				r.upstream.Host, r.variable, r.flag)
		}
		r.handler = &httputil.ReverseProxy{
			Rewrite: r.rewrite, ErrorHandler: r.fail,
			Transport: next, BufferPool: buffers, ErrorLog: silent,
		}
	}
	s.server = &http.Server{Handler: http.HandlerFunc(s.serve), ErrorLog: silent, ReadHeaderTimeout: time.Minute}
	go s.server.Serve(listener) //nolint:errcheck // It returns when Close is called.
	return s, nil
}

// splitAddr reads HOST:PORT, :PORT, PORT or "".
func splitAddr(addr string) (host, port string, err error) {
	full := addr
	if !strings.Contains(addr, ":") {
		full = ":" + cmp.Or(addr, "0")
	}
	if host, port, err = net.SplitHostPort(full); err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", "", fmt.Errorf("cannot listen on %q: want a port or HOST:PORT, such as %s", addr, DefaultAddr)
	}
	return cmp.Or(host, loopback), port, nil
}

// Addr returns the HOST:PORT at which an app on this machine reaches the proxy.
func (s *Server) Addr() string {
	return net.JoinHostPort(s.place.host(), strconv.Itoa(int(s.place.addr.Port())))
}

// Close stops listening and cuts every connection, so that nothing held is released.
func (s *Server) Close() error {
	defer s.listener.Close() // Serve may not have taken it over yet.
	return s.server.Close()
}

func (s *Server) serve(w http.ResponseWriter, req *http.Request) {
	if reason := s.place.foreign(req); reason != "" {
		refuse(w, req, http.StatusForbidden, reason)
		return
	}
	if climbs(req.URL.Path) {
		refuse(w, req, http.StatusBadRequest, `a path may not hold ".."`)
		return
	}
	r := s.routeOf(req)
	if r == nil || r.misdirected(req) {
		refuse(w, req, http.StatusNotFound, fmt.Sprintf(
			"this request does not belong at %s; the base URL is http://%s%s for OpenAI's APIs and http://%[2]s%[4]s for Anthropic's",
			req.URL.Path, req.Host, openAIPrefix, anthropicPrefix))
		return
	}
	// A nil entry keeps net/http from making up a header that the upstream did not send.
	w.Header()["Date"], w.Header()["Content-Type"] = nil, nil
	r.handler.ServeHTTP(w, req)
}

func (s *Server) routeOf(req *http.Request) *route {
	for i := range s.routes {
		if under(req.URL.EscapedPath(), s.routes[i].prefix) {
			return &s.routes[i]
		}
	}
	return nil
}

// fail tells the app that its upstream gave no reply.
func (r *route) fail(w http.ResponseWriter, _ *http.Request, err error) {
	var cut interface{ Drop() bool }
	if errors.As(err, &cut) && cut.Drop() {
		panic(http.ErrAbortHandler)
	}
	message := fmt.Sprintf("no reply from %s: %v", r.upstream.Host, err)
	writeError(w, r.api, http.StatusBadGateway, message)
}

// refuse answers a request that goes to no upstream, in the shape that its sender expects.
func refuse(w http.ResponseWriter, req *http.Request, status int, message string) {
	api := wire.Chat
	if under(req.URL.Path, anthropicPrefix) || fromAnthropicSDK(req) {
		api = wire.Anthropic
	}
	writeError(w, api, status, message)
}

func writeError(w http.ResponseWriter, api wire.API, status int, message string) {
	reply := wire.NewError(api, status, "toolstep: "+message)
	w.Header().Set("Content-Type", reply.ContentType())
	w.WriteHeader(status)
	_, _ = io.WriteString(w, reply.Body) // It fails only when the app has gone.
}

// A bufferPool spares each reply the allocation of a buffer to copy it through.
type bufferPool struct{ pool sync.Pool }

type buffer = [32 << 10]byte

var buffers = &bufferPool{sync.Pool{New: func() any { return new(buffer) }}}

func (p *bufferPool) Get() []byte  { return p.pool.Get().(*buffer)[:] }
func (p *bufferPool) Put(b []byte) { p.pool.Put((*buffer)(b)) }
