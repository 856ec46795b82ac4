package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"toolstep/transcripts/wire"
)

const (
	openAIPrefix    = "/v1"
	anthropicPrefix = "/anthropic"

	openAIHost    = "api.openai.com"
	anthropicHost = "api.anthropic.com"
)

// Upstreams holds each provider's base URL as its SDK takes it: OpenAI's with
// /v1, Anthropic's without. "" is the official endpoint.
type Upstreams struct {
	OpenAI, Anthropic string
}

// UpstreamsFrom fills what flags leaves empty with the addresses that the app
// would have used without the proxy.
func UpstreamsFrom(flags Upstreams, getenv func(string) string) Upstreams {
	return Upstreams{
		OpenAI:    cmp.Or(flags.OpenAI, getenv("OPENAI_BASE_URL"), getenv("OPENAI_API_BASE")),
		Anthropic: cmp.Or(flags.Anthropic, getenv("ANTHROPIC_BASE_URL")),
	}.orOfficial()
}

func (u Upstreams) orOfficial() Upstreams {
	return Upstreams{
		OpenAI:    cmp.Or(u.OpenAI, "https://"+openAIHost+"/v1"),
		Anthropic: cmp.Or(u.Anthropic, "https://"+anthropicHost),
	}
}

// Transport returns the way to live providers. It asks for no compression of
// its own, and keeps enough connections for an app's parallel conversations.
func Transport() http.RoundTripper {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.DisableCompression = true
	t.MaxIdleConns, t.MaxIdleConnsPerHost = 256, 128
	return t
}

// A route leads from one prefix to one provider.
type route struct {
	prefix         string
	api            wire.API // whose error shape its clients read
	flag, variable string   // what sets the upstream
	upstream       *url.URL
	handler        http.Handler
}

func (u Upstreams) routes() ([]route, error) {
	u = u.orOfficial()
	routes := []route{
		{prefix: openAIPrefix, api: wire.Chat, flag: "--upstream", variable: "OPENAI_BASE_URL"},
		{prefix: anthropicPrefix, api: wire.Anthropic, flag: "--anthropic-upstream", variable: "ANTHROPIC_BASE_URL"},
	}
	for i, text := range []string{u.OpenAI, u.Anthropic} {
		var err error
		if routes[i].upstream, err = parseUpstream(text); err != nil {
			return nil, fmt.Errorf("the upstream from %s or %s %w", routes[i].flag, routes[i].variable, err)
		}
	}
	return routes, nil
}

// parseUpstream reads a base URL. Its errors do not quote it, since it may hold a key.
func parseUpstream(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, errors.New("is not a base URL; write it with http:// or https://, such as http://localhost:11434/v1")
	case u.User != nil:
		return nil, errors.New("holds a user name or password, and toolstep adds no credentials; have the app send them in a header")
	}
	return u, nil
}

// rewrite addresses a request to the upstream, and puts back what ReverseProxy
// takes out: the app's own forwarding headers and its query as written.
func (r *route) rewrite(p *httputil.ProxyRequest) {
	u := p.Out.URL
	u.Scheme, u.Host, u.User, p.Out.Host = r.upstream.Scheme, r.upstream.Host, nil, ""
	u.RawPath = r.path(strings.TrimPrefix(p.In.URL.EscapedPath(), r.prefix))
	u.Path, _ = url.PathUnescape(u.RawPath) // Both halves came from EscapedPath.
	u.RawQuery = r.upstream.RawQuery
	if u.RawQuery != "" && p.In.URL.RawQuery != "" {
		u.RawQuery += "&"
	}
	u.RawQuery += p.In.URL.RawQuery
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, ok := p.In.Header[name]; ok {
			p.Out.Header[name] = values
		}
	}
}

// path joins the upstream's path and what followed the prefix. Clients disagree
// on whether /v1 is part of Anthropic's base URL, so it is made to appear once.
func (r *route) path(rest string) string {
	base := strings.TrimRight(r.upstream.EscapedPath(), "/")
	if r.api == wire.Anthropic {
		switch {
		case under(rest, "/v1"):
			base = strings.TrimSuffix(base, "/v1")
		case base == "" && under(rest, "/messages"):
			base = "/v1"
		}
	}
	return base + rest
}

// misdirected reports whether req would carry Anthropic's key to OpenAI, as it
// does when its base URL lacks the prefix. Any other upstream may be a gateway
// that speaks both APIs.
func (r *route) misdirected(req *http.Request) bool {
	return strings.EqualFold(r.upstream.Hostname(), openAIHost) && fromAnthropicSDK(req)
}

func fromAnthropicSDK(req *http.Request) bool { return req.Header.Get("Anthropic-Version") != "" }

// under reports whether path is prefix or lies below it.
func under(path, prefix string) bool {
	rest, ok := strings.CutPrefix(path, prefix)
	return ok && (rest == "" || rest[0] == '/')
}

// climbs reports whether some server could read a decoded path as leaving its
// folder, and so reach another provider behind the same gateway.
func climbs(path string) bool {
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' || r == ';' }) {
		if segment == ".." {
			return true
		}
	}
	return false
}
