package proxy

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestListenErrors(t *testing.T) {
	taken := listen(t, Upstreams{}, echo).Addr()
	for _, c := range []struct {
		addr  string
		up    Upstreams
		words string
	}{
		{"", Upstreams{OpenAI: "localhost:11434/v1"}, "--upstream or OPENAI_BASE_URL is not a base URL"},
		{"", Upstreams{Anthropic: "http://"}, "--anthropic-upstream or ANTHROPIC_BASE_URL is not a base URL"},
		{"", Upstreams{OpenAI: "https://me:secret@gw.test"}, "user name or password"},
		{"", Upstreams{OpenAI: "http://gw.test:port/?key=secret"}, "not a base URL"},
		{"localhost", Upstreams{}, "want a port or HOST:PORT"},
		{":99999", Upstreams{}, "want a port or HOST:PORT"},
		{taken, Upstreams{}, "--listen"},
	} {
		_, err := Listen(c.addr, c.up, echo)
		if err == nil || !strings.Contains(err.Error(), c.words) || strings.Contains(err.Error(), "secret") {
			t.Errorf("Listen(%q, %v) = %v, want %q", c.addr, c.up, err, c.words)
		}
	}
}

func TestUpstreamThatIsTheProxy(t *testing.T) {
	s := listen(t, Upstreams{}, echo)
	s.Close()
	_, err := Listen(s.Addr(), Upstreams{Anthropic: "http://" + s.Addr() + "/anthropic"}, echo)
	if err == nil || !strings.Contains(err.Error(), "is this proxy itself; unset ANTHROPIC_BASE_URL") {
		t.Errorf("Listen() = %v", err)
	}

	p := place{addr: netip.MustParseAddrPort("127.0.0.1:80")}
	for host, want := range map[string]bool{
		"localhost": true, "LOCALHOST.:80": true, "a.localhost": true, "127.0.0.1:080": true, "127.1": true,
		"0x7f000001": true, "2130706433": true, "0177.0.0.1": true, "0.0.0.0": true, "0": true,
		"[::1]": true, "[::]": true, "[::ffff:127.0.0.1]": true,
		"localhost:81": false, "192.0.2.1": false,
	} {
		if got := p.is(&url.URL{Scheme: "http", Host: host}); got != want {
			t.Errorf("is(%s) = %v", host, got)
		}
	}
}

func TestAddressWithNoHostIsOnLoopback(t *testing.T) {
	for _, addr := range []string{"8080", ":8080"} {
		if host, port, err := splitAddr(addr); host != "127.0.0.1" || port != "8080" {
			t.Errorf("splitAddr(%q) = %q, %q, %v", addr, host, port, err)
		}
	}
}

func TestProxyOpenedToTheNetwork(t *testing.T) {
	p := place{"0.0.0.0", netip.MustParseAddrPort("[::]:80")}
	for host, want := range map[string]bool{"192.0.2.1": true, "host.docker.internal": true, "site.example": false} {
		if got := p.answersTo(host); got != want {
			t.Errorf("answersTo(%s) = %v", host, got)
		}
	}
	if p.host() != "127.0.0.1" {
		t.Errorf("host() = %s", p.host())
	}
}

type environment map[string]string

func (e environment) get(name string) string { return e[name] }

func TestUpstreamsFrom(t *testing.T) {
	all := environment{"OPENAI_BASE_URL": "new", "OPENAI_API_BASE": "old", "ANTHROPIC_BASE_URL": "claude"}
	for _, c := range []struct {
		env         environment
		flags, want Upstreams
	}{
		{all, Upstreams{"a", "b"}, Upstreams{"a", "b"}},
		{all, Upstreams{}, Upstreams{"new", "claude"}},
		{environment{"OPENAI_API_BASE": "old"}, Upstreams{}, Upstreams{"old", "https://api.anthropic.com"}},
	} {
		if got := UpstreamsFrom(c.flags, c.env.get); got != c.want {
			t.Errorf("UpstreamsFrom(%v, %v) = %v", c.flags, c.env, got)
		}
	}
}

func TestEnv(t *testing.T) {
	s := listen(t, Upstreams{}, echo)
	base := "http://" + s.Addr()
	want := []string{"OPENAI_BASE_URL=" + base + "/v1", "OPENAI_API_BASE=" + base + "/v1", "ANTHROPIC_BASE_URL=" + base + "/anthropic"}
	if got := s.Env()[:3]; !slices.Equal(got, want) {
		t.Errorf("Env() = %q", got)
	}
	for want, env := range map[string]environment{
		"":                            {"NO_PROXY": "a"},
		"NO_PROXY=us no_proxy=us":     {"http_proxy": "p"},
		"NO_PROXY=a,us no_proxy=a,us": {"ALL_PROXY": "p", "no_proxy": "a"},
		"NO_PROXY=* no_proxy=b,us":    {"HTTPS_PROXY": "p", "NO_PROXY": "*", "no_proxy": "b"},
	} {
		if got := strings.Join(bypass("us", env.get), " "); got != want {
			t.Errorf("bypass(%v) = %q, want %q", env, got, want)
		}
	}
}
