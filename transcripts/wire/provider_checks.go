package wire

import (
	"fmt"
	"net/url"
	"strings"
)

// A Provider is a company whose rules for requests are known, or "" for any other.
type Provider string

// The providers.
const (
	ByOpenAI    Provider = "openai"
	ByAnthropic Provider = "anthropic"
	ByMistral   Provider = "mistral"
	ByDeepSeek  Provider = "deepseek"
)

var providerDomains = []struct {
	provider Provider
	domains  []string
}{
	{ByOpenAI, []string{"openai.com", "openai.azure.com"}},
	{ByAnthropic, []string{"anthropic.com"}},
	{ByMistral, []string{"mistral.ai"}},
	{ByDeepSeek, []string{"deepseek.com"}},
}

// Providers returns the providers' names.
func Providers() []string {
	var names []string
	for _, p := range providerDomains {
		names = append(names, string(p.provider))
	}
	return names
}

// ProviderNamed returns the provider with that name, in any case.
func ProviderNamed(name string) (Provider, error) {
	for _, p := range providerDomains {
		if strings.EqualFold(string(p.provider), name) {
			return p.provider, nil
		}
	}
	return "", fmt.Errorf("unknown provider %q: use one of %s", name, strings.Join(Providers(), ", "))
}

// ProviderAt returns the provider that serves a URL.
func ProviderAt(address string) Provider {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	host := "." + strings.ToLower(u.Hostname())
	for _, p := range providerDomains {
		for _, domain := range p.domains {
			if strings.HasSuffix(host, "."+domain) {
				return p.provider
			}
		}
	}
	return ""
}
