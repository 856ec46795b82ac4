package agent

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"toolstep/tools"
	"toolstep/tools/rawjson"
)

// synonyms are the words that other programs use for toolstep's keys.
var synonyms = map[string]string{
	"url": "base_url", "endpoint": "base_url", "api_base": "base_url", "provider": "api",
	"instructions": "system", "system_prompt": "system", "user": "prompt", "message": "prompt",
	"functions": "tools", "mcpServers": "mcp", "mcp_servers": "mcp",
	"parameters": "params", "params": "parameters", "schema": "parameters", "inputSchema": "parameters",
	"cmd": "command", "run": "command", "output": "result", "response": "result",
}

// checkKeys refuses an object with a key that is not known.
func (d *document) checkKeys(object gjson.Result, known []string) {
	if !object.IsObject() {
		d.fail(object, "expected keys and values here, such as %s: ...", known[0])
		return
	}
	d.checkSpelling(object, known)
	for key := range object.ForEach {
		switch {
		case slices.Contains(known, key.Str):
		case slices.Contains(known, synonyms[key.Str]):
			d.fail(key, "unknown key %q: did you mean %q?", key.Str, synonyms[key.Str])
		default:
			d.fail(key, "unknown key %q: check its indentation, or use one of %s", key.Str, strings.Join(known, ", "))
		}
	}
}

// checkSpelling refuses a key that is repeated or nearly a known one that is
// absent. It is for objects that may also hold any key of a provider's.
func (d *document) checkSpelling(object gjson.Result, known []string) {
	seen := map[string]bool{}
	for key := range object.ForEach {
		if seen[key.Str] {
			d.fail(key, "%q is given twice: keep one", key.Str)
		}
		seen[key.Str] = true
		if meant := tools.Nearest(key.Str, known); meant != "" && !object.Get(meant).Exists() {
			d.fail(key, "unknown key %q: did you mean %q?", key.Str, meant)
		}
	}
}

// scalar returns a value as it was written, whatever else it might mean.
func (d *document) scalar(value gjson.Result, what string) string {
	switch written, isYAML := d.sources[value.Index]; {
	case value.Type == gjson.JSON:
		d.fail(value, "%s must be text: put it in quotes", what)
		return ""
	case value.Type == gjson.String:
		return value.Str
	case isYAML:
		return written.text
	}
	return value.Raw
}

// The readers below return the zero value for a key that is absent or null.

func (d *document) text(object gjson.Result, key string) string {
	if value := object.Get(key); value.Type != gjson.Null {
		return d.scalar(value, key)
	}
	return ""
}

func (d *document) flag(object gjson.Result, key string) bool {
	switch strings.ToLower(d.text(object, key)) {
	case "true", "yes", "on":
		return true
	case "", "false", "no", "off":
	default:
		d.fail(object.Get(key), "%s must be true or false", key)
	}
	return false
}

func (d *document) count(object gjson.Result, key string) int {
	text := d.text(object, key)
	n, err := strconv.Atoi(text)
	if text != "" && (err != nil || n < 1) {
		d.fail(object.Get(key), "%s must be a whole number, 1 or more", key)
	}
	return n
}

// duration wants a unit: a bare number is seconds to some and milliseconds to others.
func (d *document) duration(object gjson.Result, key string) time.Duration {
	text := d.text(object, key)
	duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if text != "" && (err != nil || duration <= 0) {
		d.fail(object.Get(key), "%s must be a length of time with its unit, such as 30s, 500ms or 2m", key)
	}
	return duration
}

func (d *document) url(object gjson.Result) string {
	text := d.text(object, "url")
	if text != "" && !isURL(text) && !strings.HasPrefix(text, "${") {
		d.fail(object.Get("url"), "url must start with http:// or https://")
	}
	return text
}

func (d *document) list(object gjson.Result, key string) []gjson.Result {
	value := object.Get(key)
	if value.Type != gjson.Null && !value.IsArray() {
		d.fail(value, `%s must be a list: start each item with "- "`, key)
		return nil
	}
	return rawjson.Elements(value)
}

func (d *document) object(object gjson.Result, key string) gjson.Result {
	value := object.Get(key)
	if value.IsObject() {
		return value
	}
	if value.Type != gjson.Null {
		d.fail(value, "%s must hold keys and values, as in {name: value}", key)
	}
	return gjson.Result{}
}

func (d *document) texts(object gjson.Result, key string) map[string]string {
	texts := map[string]string{}
	for name, value := range d.object(object, key).ForEach {
		texts[name.Str] = d.scalar(value, name.Str)
	}
	return texts
}

var headerName = regexp.MustCompile("^[-\\w!#$%&'*+.^`|~]+$")

func (d *document) headers(object gjson.Result) map[string]string {
	for name := range d.object(object, "headers").ForEach {
		if !headerName.MatchString(name.Str) {
			d.fail(name, "%q cannot be a header's name: use letters, digits and hyphens", name.Str)
		}
	}
	return d.texts(object, "headers")
}
