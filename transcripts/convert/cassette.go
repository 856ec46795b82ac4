package convert

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// interactionKeys name a cassette's list of exchanges: Ruby's VCR has the second.
var interactionKeys = []string{"interactions", "http_interactions"}

func isCassette(s *source) bool {
	for _, key := range interactionKeys {
		if s.first().Get(key).IsArray() {
			return true
		}
		if s.values == nil && s.fault == nil && (strings.HasPrefix(s.text, key+":") || strings.Contains(s.text, "\n"+key+":")) {
			return true
		}
	}
	return false
}

// readCassette reads the dialects together: they differ only in the names of their keys.
func readCassette(im *importer, s *source) error {
	cassette := s.first().Result
	if !cassette.Exists() {
		text, err := yamlAsJSON(s.text)
		if err != nil {
			return err
		}
		cassette = gjson.Parse(text)
	}
	interactions := firstOf(cassette, interactionKeys...)
	if err := checkLength(interactions); err != nil {
		return err
	}
	var exchanges []exchange
	for _, interaction := range interactions.ForEach {
		request, response := interaction.Get("request"), interaction.Get("response")
		elapsed, _ := time.ParseDuration(response.Get("duration").Str) // zero where there is none
		exchanges = append(exchanges, exchange{
			method:  cmp.Or(strings.TrimPrefix(request.Get("method").Str, ":"), http.MethodPost),
			url:     firstOf(request, "uri", "url").Str,
			request: cassetteMessage(request),
			reply:   cassetteMessage(response),
			status:  int(firstOf(response, "status.code", "code", "status_code", "status").Int()),
			started: knownTime(time.RFC1123, interaction.Get("recorded_at").Str),
			elapsed: elapsed,
		})
	}
	return im.addExchanges("a cassette", exchanges)
}

func cassetteMessage(side gjson.Result) message {
	m := message{header: http.Header{}, body: side.Get("parsed_body")}
	for name, values := range side.Get("headers").ForEach {
		for _, v := range values.ForEach {
			m.header.Add(name.Str, v.String())
		}
	}
	if m.body.Type != gjson.Null {
		return m
	}
	m.body = firstOf(side, "body."+binaryKey, "body.string", "body", "content")
	m.base64 = side.Get("body." + binaryKey).Exists()
	if m.body.IsObject() {
		m.body, m.base64 = m.body.Get(binaryKey), true
	}
	return m
}

// firstOf returns the first of these values that is there and not null.
func firstOf(object gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if v := object.Get(path); v.Type != gjson.Null {
			return v
		}
	}
	return gjson.Result{}
}
