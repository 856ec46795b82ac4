package proxy

import (
	"cmp"
	"os"
	"slices"
)

// Env returns the NAME=value lines that point an app at the proxy: the three
// base URLs and, where the environment names an HTTP proxy, an exception from it.
func (s *Server) Env() []string {
	base := "http://" + s.Addr()
	return append([]string{
		"OPENAI_BASE_URL=" + base + openAIPrefix,
		"OPENAI_API_BASE=" + base + openAIPrefix,
		"ANTHROPIC_BASE_URL=" + base + anthropicPrefix,
	}, bypass(s.place.host(), os.Getenv)...)
}

// bypass adds host to the hosts that an app reaches directly. It sets both
// spellings, since clients differ on which one wins.
func bypass(host string, getenv func(string) string) []string {
	proxies := []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"}
	if !slices.ContainsFunc(proxies, func(name string) bool { return getenv(name) != "" }) {
		return nil
	}
	extend := func(list string) string {
		switch list {
		case "":
			return host
		case "*": // It means every host only when it stands alone.
			return list
		}
		return list + "," + host
	}
	upper, lower := getenv("NO_PROXY"), getenv("no_proxy")
	return []string{"NO_PROXY=" + extend(cmp.Or(upper, lower)), "no_proxy=" + extend(cmp.Or(lower, upper))}
}

// PlaceholderKeys returns NAME=value lines for an app whose model is played by
// toolstep: SDKs do not start without a key, and a real one must not be spent.
// They are long enough to be masked, like the keys that they stand in for.
func PlaceholderKeys() []string {
	return []string{"OPENAI_API_KEY=sk-toolstep-placeholder", "ANTHROPIC_API_KEY=sk-toolstep-placeholder"}
}
