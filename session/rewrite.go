package session

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"toolstep/transcripts/wire"
)

// Rewrite is the Edit that turns one request into another, whatever the
// difference. In a later request it changes the same JSON values the same way.
func Rewrite(label string, from, to *wire.Request) *Edit {
	var changes []change
	if from.Err == nil && to.Err == nil {
		changes = compare("", gjson.ParseBytes(from.Bytes()), gjson.ParseBytes(to.Bytes()))
	}
	return &Edit{Label: label, apply: func(r *wire.Request) (*wire.Request, error) {
		if r.Equal(from) {
			return to, nil
		}
		if r.Err != nil {
			return nil, errGone
		}
		body := string(r.Bytes())
		for _, c := range changes {
			body = c.apply(body)
		}
		return wire.ReadRequest(r.API, []byte(body), r), nil
	}}
}

// A change replaces the value at a path, or some elements of the list there.
// Values are compact JSON, and "" is a value that is absent.
type change struct {
	path     string // in gjson's syntax
	old, new string

	splice         bool
	at             int
	removed, added []string
}

// compare lists the smallest changes that turn a into b.
func compare(path string, a, b gjson.Result) []change {
	switch {
	case compact(a) == compact(b):
		return nil
	case a.IsObject() && b.IsObject():
		return compareObjects(path, a, b)
	case a.IsArray() && b.IsArray():
		return compareLists(path, a.Array(), b.Array())
	}
	return []change{{path: path, old: compact(a), new: compact(b)}}
}

func compareObjects(path string, a, b gjson.Result) []change {
	var changes []change
	inA, inB := a.Map(), b.Map()
	for key := range a.ForEach {
		changes = append(changes, compare(join(path, gjson.Escape(key.Str)), inA[key.Str], inB[key.Str])...)
	}
	for key, value := range b.ForEach {
		if !inA[key.Str].Exists() {
			changes = append(changes, change{path: join(path, gjson.Escape(key.Str)), new: compact(value)})
		}
	}
	return changes
}

func compareLists(path string, a, b []gjson.Result) []change {
	if len(a) == len(b) {
		var changes []change
		for i := range a {
			changes = append(changes, compare(join(path, strconv.Itoa(i)), a[i], b[i])...)
		}
		return changes
	}
	removed, added, at := compactAll(a), compactAll(b), 0
	for len(removed) > 0 && len(added) > 0 && removed[0] == added[0] {
		removed, added, at = removed[1:], added[1:], at+1
	}
	for len(removed) > 0 && len(added) > 0 && removed[len(removed)-1] == added[len(added)-1] {
		removed, added = removed[:len(removed)-1], added[:len(added)-1]
	}
	return []change{{path: path, splice: true, at: at, removed: removed, added: added}}
}

// apply returns body unchanged where it does not hold what the change replaces.
func (c change) apply(body string) string {
	value, replacement := gjson.Get(body, c.path), c.new
	if c.splice {
		elements, end := value.Array(), c.at+len(c.removed)
		if !value.IsArray() || end > len(elements) || !slices.Equal(compactAll(elements[c.at:end]), c.removed) {
			return body
		}
		raw := make([]string, len(elements))
		for i, element := range elements {
			raw[i] = element.Raw
		}
		replacement = "[" + strings.Join(slices.Replace(raw, c.at, end, c.added...), ",") + "]"
	} else if compact(value) != c.old {
		return body
	}
	changed, err := sjson.Delete(body, c.path)
	if replacement != "" {
		changed, err = sjson.SetRaw(body, c.path, replacement)
	}
	if err != nil {
		return body
	}
	return changed
}

func join(path, step string) string {
	if path == "" {
		return step
	}
	return path + "." + step
}

func compact(value gjson.Result) string {
	text := jsontext.Value(value.Raw)
	_ = text.Compact() // an absent value stays ""
	return string(text)
}

func compactAll(values []gjson.Result) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = compact(value)
	}
	return texts
}
