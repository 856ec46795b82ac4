package wire

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"toolstep/tools"
	"toolstep/tools/rawjson"
)

// A Credential is a member of a request's body that is meant for a secret. Its
// key and its value are JSON strings, as written.
type Credential struct {
	Key, Value gjson.Result
	Address    bool // the value is a URL, of which only some parts can be secret
}

// Credentials returns those for a gateway, and for the MCP servers that a provider calls.
func (r *Request) Credentials() []Credential {
	var found []Credential
	hosted := slices.ContainsFunc(r.Tools, func(t tools.Tool) bool { return t.Kind == tools.Other })
	for _, p := range r.envelope {
		switch {
		case p.key == "mcp_servers", p.key == "tools" && hosted:
			for _, server := range objectsIn(gjson.Parse(p.raw())) {
				for key, value := range server.ForEach {
					found = appendCredentials(found, key, value)
				}
			}
		case slices.Contains(secretKeys, p.key), slices.Contains(headerKeys, p.key):
			found = appendCredentials(found, gjson.Parse(rawjson.Quote(p.key)), gjson.Parse(p.raw()))
		}
	}
	return found
}

var (
	secretKeys   = []string{"api_key", "apiKey", "authorization", "authorization_token"}
	headerKeys   = []string{"headers", "extra_headers"}
	plainHeaders = []string{"accept", "content-type", "user-agent", "anthropic-beta", "anthropic-version"}
)

func appendCredentials(found []Credential, key, value gjson.Result) []Credential {
	switch {
	case slices.Contains(headerKeys, key.Str) && value.IsObject():
		for name, value := range value.ForEach {
			if value.Str != "" && !slices.Contains(plainHeaders, strings.ToLower(name.Str)) {
				found = append(found, Credential{Key: name, Value: value})
			}
		}
	case value.Str == "":
	case slices.Contains(secretKeys, key.Str):
		found = append(found, Credential{Key: key, Value: value})
	case key.Str == "server_url" || key.Str == "url":
		found = append(found, Credential{key, value, true})
	}
	return found
}
