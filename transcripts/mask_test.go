package transcripts

import (
	"net/http"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"toolstep/transcripts/wire"
)

const testKey = "sk-test/0123456789abcdefXYZ"

func TestMaskURL(t *testing.T) {
	var m Mask
	m.Add(testKey)
	for address, want := range map[string]string{
		"https://me:p@ss@h/v1?api-version=1&api_key=k&Sig=s":        "https://h/v1?api-version=1&api_key=[masked]&Sig=[masked]",
		"https://h/a@b?max_tokens=5&%6Bey=k":                        "https://h/a@b?max_tokens=5&%6Bey=[masked]",
		"https://h/" + testKey + "?q=sk-test%2F0123456789abcdefXYZ": "https://h/[masked]?q=[masked]",
	} {
		if got := m.URL(address); got != want {
			t.Errorf("%s, want %s", got, want)
		}
	}
}

func TestMaskHeader(t *testing.T) {
	h := http.Header{"X-Ratelimit-Limit-Tokens": {"9"}, "Idempotency-Key": {"i"}, "Cookie": {"tz=America/Los_Angeles; session=0123456789abcdef"}}
	for _, name := range []string{"Authorization", "Proxy-Authorization", "x-api-key", "Api-Key", "X-Goog-Api-Key", "Helicone-Auth", "Set-Cookie", "X-Amz-Security-Token"} {
		h[name] = []string{"Bearer ollama"}
	}
	var m Mask
	m.Learn(nil, h)
	for name, values := range m.Header(h) {
		if kept := name == "X-Ratelimit-Limit-Tokens" || name == "Idempotency-Key"; kept != reflect.DeepEqual(values, h[name]) {
			t.Errorf("%s: %q", name, values)
		}
	}
	if got := m.Hide("ollama America/Los_Angeles 0123456789abcdef"); got != "ollama America/Los_Angeles [masked]" {
		t.Error(got)
	}
}

func TestCredentialsAreNotStored(t *testing.T) {
	tr, call := &Transcript{Command: "env KEY=" + testKey}, weather("a", testKey)
	first := add(tr, opening(wire.Chat, "Hi"), saying(wire.Chat, "Your key is "+testKey, call))
	first.Outcomes = []Outcome{{How: Ran, Content: "KEY=" + testKey}}
	second := add(tr, following(first.Request, first.Reply, first.Outcomes[0].Content), must(saying(wire.Chat, "", call).As(true)))
	second.Header = http.Header{"Authorization": {"Bearer " + testKey}, "X-Other": {testKey}}
	second.URL, second.Failure, second.Edits = "https://u:0123456@h/?key=0123456", "bad key "+testKey, []string{testKey}
	escaped := strings.ReplaceAll(testKey, "/", `\/`)
	third := add(tr, must(second.Request.Append(`{"role":"user","content":"`+escaped+`"}`)), wire.NewError(wire.Chat, 401, testKey))

	file := fileOf(t, tr)
	loaded := must(load(file))
	if strings.Contains(string(file), "0123456") || loaded.Rounds[1].Reply.Calls[0].Arguments != weather("", Masked).Arguments {
		t.Errorf("the key is in the file:\n%s", file)
	}
	want := strings.NewReplacer(testKey, Masked, escaped, Masked).Replace(string(third.Request.Bytes()))
	if got := string(loaded.Rounds[2].Request.Bytes()); got != want {
		t.Errorf("%s, want %s", got, want)
	}
}

func TestKeyIsMaskedHoweverAStreamCutsIt(t *testing.T) {
	var m Mask
	m.Add(testKey)
	rapid.Check(t, func(t *rapid.T) {
		api := rapid.SampledFrom(allAPIs).Draw(t, "api")
		text := rapid.StringMatching(`[sk \-]{0,12}`).Draw(t, "before") + testKey + " and " + testKey
		got := m.Reply(must(saying(api, text, weather("a", text)).As(true)))
		want := strings.ReplaceAll(text, testKey, Masked)
		if got.Text != want || got.Calls[0].Arguments != weather("a", want).Arguments || strings.Contains(got.Body, "fXY") {
			t.Fatalf("text %q, calls %v in\n%s", got.Text, got.Calls, got.Body)
		}
	})
}

func TestCredentialsInABodyAreNotStored(t *testing.T) {
	for api, members := range map[wire.API]string{
		wire.Chat:      `"api_key" : "§1","extra_headers":{"X-Gw":"§2"},"prompt_cache_key":"kept"`,
		wire.Anthropic: `"mcp_servers":[{"type":"url","url":"https://h/mcp?key=§1&v=1","authorization_token":"§2"}]`,
		wire.Responses: `"tools":[{"type":"mcp","server_url":"https://h/?token=§1","authorization":"§2",` +
			`"headers":{"Authorization":"§3","Accept":"application/json"}}]`,
	} {
		for _, secret := range []string{"short", "sk-0123456789abcdef"} {
			tr, body := &Transcript{}, "{"+members+"}"
			sent := wire.ReadRequest(api, []byte(strings.ReplaceAll(body, "§", secret)))
			add(tr, sent, saying(api, "Hi"))
			add(tr, must(sent.WithModel("m")), nil)
			file := fileOf(t, tr)
			want := regexp.MustCompile(`§\d`).ReplaceAllString(body, Masked)
			if got := string(must(load(file)).Rounds[0].Request.Bytes()); got != want || strings.Contains(string(file), secret) {
				t.Errorf("got  %s\nwant %s\n%s", got, want, file)
			}
		}
	}
}
