package schema

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// Example returns arguments that fit a schema, always the same ones. They hold
// the optional properties too, unless only the required ones can be made to fit.
func Example(schemaText string) (string, error) {
	if schemaText == "" {
		return "{}", nil
	}
	if Syntax(schemaText) != nil {
		return "", Compiles(schemaText)
	}
	root := gjson.Parse(schemaText)
	reason := "The schema describes no finite object."
	for choice := range maxChoices {
		for _, optional := range []bool{true, false} {
			m := maker{root: root, optional: optional, choice: choice, budget: 2000}
			text, ok := m.object(m.resolve(root), 0)
			if !ok {
				continue
			}
			problems := Check(schemaText, text)
			if len(problems) == 0 {
				return text, nil
			}
			reason = problems[0].Message
		}
	}
	return "", errors.New("found no arguments that fit the schema: " + strings.TrimSuffix(reason, "."))
}

const (
	maxChoices    = 4     // attempts, each with other alternatives and values
	optionalDepth = 4     // below this, only what is required is made
	maxExampleLen = 65536 // of one string
)

// A maker makes one attempt at an example.
type maker struct {
	root     gjson.Result
	optional bool // also make what is not required
	choice   int  // which alternative to take, where there are several
	budget   int  // schemas left to visit, which ends recursion
}

// A Shape is all the schemas that apply to one value, references followed.
type Shape []gjson.Result

// Get returns the first value that the shape has for a keyword.
func (s Shape) Get(keyword string) gjson.Result {
	for _, part := range s {
		if value := part.Get(keyword); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

// resolve follows $ref and allOf, and takes one alternative of anyOf and oneOf.
func (m *maker) resolve(schemas ...gjson.Result) Shape {
	var shape Shape
	for _, s := range schemas {
		if m.budget--; m.budget < 0 || !s.IsObject() {
			continue
		}
		shape = append(shape, s)
		shape = append(shape, m.resolve(follow(m.root, s.Get("$ref").Str))...)
		shape = append(shape, m.resolve(s.Get("allOf").Array()...)...)
		for _, keyword := range []string{"anyOf", "oneOf"} {
			if alternatives := s.Get(keyword).Array(); len(alternatives) > 0 {
				shape = append(shape, m.resolve(m.pick(alternatives))...)
			}
		}
	}
	return shape
}

// pick prefers an alternative that says something to null, except in a minimal example.
func (m *maker) pick(alternatives []gjson.Result) gjson.Result {
	isNull := func(s gjson.Result) bool { return s.Get("type").Str == "null" }
	if i := slices.IndexFunc(alternatives, isNull); i >= 0 && len(alternatives) > 1 {
		if !m.optional {
			return alternatives[i]
		}
		alternatives = slices.Delete(alternatives, i, i+1)
	}
	return alternatives[m.choice%len(alternatives)]
}

// follow returns the schema that a reference within root points at, if any.
func follow(root gjson.Result, ref string) gjson.Result {
	pointer, local := strings.CutPrefix(ref, "#")
	pointer, err := url.PathUnescape(pointer)
	if !local || err != nil {
		return gjson.Result{}
	}
	for key := range jsontext.Pointer(pointer).Tokens() {
		root = root.Get(gjson.Escape(key))
	}
	return root
}

// value makes the nth distinct value of a shape, for the property called key.
func (m *maker) value(s Shape, key string, nth, depth int) (string, bool) {
	if m.budget--; m.budget < 0 || depth > 32 {
		return "", false
	}
	if given := m.given(s); len(given) > 0 {
		return compact(given[(nth+m.choice)%len(given)].Raw), true
	}
	switch s.Type() {
	case "object":
		return m.object(s, depth)
	case "array":
		return m.array(s, key, depth)
	case "integer", "number":
		return exampleNumber(s, nth+m.choice), true
	case "boolean":
		return fmt.Sprint((nth+m.choice)%2 == 0), true
	case "null":
		return "null", true
	}
	return quote(exampleString(s, key, nth+m.choice)), true
}

// given returns the values that a schema itself offers. Examples and defaults
// need not fit it, so only the first attempt takes them.
func (m *maker) given(s Shape) []gjson.Result {
	if constant := s.Get("const"); constant.Exists() {
		return []gjson.Result{constant}
	}
	values := s.Get("enum").Array()
	if len(values) == 0 && m.choice == 0 && m.optional {
		values = s.Get("examples").Array()
		if fallback := s.Get("default"); len(values) == 0 && fallback.Type != gjson.Null {
			values = []gjson.Result{fallback}
		}
	}
	if len(values) > 1 {
		values = slices.DeleteFunc(values, func(v gjson.Result) bool { return v.Type == gjson.Null })
	}
	return values
}

// Type returns the shape's first type other than null, or the one that its
// keywords imply, or "".
func (s Shape) Type() string {
	types := s.Get("type").Array()
	for _, t := range types {
		if t.Str != "null" || len(types) == 1 {
			return strings.ToLower(t.Str)
		}
	}
	switch {
	case s.Get("properties").Exists() || s.Get("required").IsArray():
		return "object"
	case s.Get("items").Exists() || s.Get("prefixItems").Exists():
		return "array"
	case s.Get("minimum").Exists() || s.Get("maximum").Exists():
		return "number"
	}
	return ""
}

func (m *maker) object(s Shape, depth int) (string, bool) {
	var keys, required []string
	schemas := map[string][]gjson.Result{}
	for _, part := range s {
		for key, property := range part.Get("properties").ForEach {
			if schemas[key.Str] == nil {
				keys = append(keys, key.Str)
			}
			schemas[key.Str] = append(schemas[key.Str], property)
		}
		for _, key := range part.Get("required").Array() {
			if key.Type == gjson.String {
				required = append(required, key.Str)
			}
		}
	}
	least := int(s.Get("minProperties").Int())
	undeclared := slices.Clone(required)
	for i := len(keys); i < min(least, 100); i++ {
		undeclared = append(undeclared, fmt.Sprint("key", i+1))
	}
	for _, key := range undeclared {
		if schemas[key] == nil {
			keys, schemas[key] = append(keys, key), []gjson.Result{s.Get("additionalProperties")}
		}
	}
	var members []string
	for _, key := range keys {
		needed := slices.Contains(required, key) || len(members) < least
		if !needed && (!m.optional || depth >= optionalDepth) {
			continue
		}
		value, ok := m.value(m.resolve(schemas[key]...), key, 0, depth+1)
		if !ok {
			return "", false
		}
		members = append(members, quote(key)+":"+value)
	}
	return "{" + strings.Join(members, ",") + "}", true
}

func (m *maker) array(s Shape, key string, depth int) (string, bool) {
	prefix, rest := s.Get("prefixItems").Array(), s.Get("items")
	if rest.IsArray() {
		prefix, rest = rest.Array(), s.Get("additionalItems")
	}
	count := max(len(prefix), int(s.Get("minItems").Int()))
	if contains := s.Get("contains"); contains.Exists() || m.optional && depth < optionalDepth {
		count = max(count, 1)
	}
	if most := s.Get("maxItems"); most.Exists() {
		count = min(count, int(most.Int()))
	}
	var items []string
	for i := range count {
		item := rest
		if i < len(prefix) {
			item = prefix[i]
		}
		value, ok := m.value(m.resolve(item, s.Get("contains")), key, i, depth+1)
		if !ok {
			return "", false
		}
		items = append(items, value)
	}
	return "[" + strings.Join(items, ",") + "]", true
}

func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // invalid UTF-8 is replaced
	return string(quoted)
}

func compact(raw string) string {
	return cmp.Or(gjson.Get(raw, "@ugly").Raw, raw)
}
