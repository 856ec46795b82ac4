package schema

import (
	"math/big"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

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

// ShapeAt returns every schema that may apply at a location in the arguments,
// all alternatives included.
func ShapeAt(schemaText string, location []string) Shape {
	if Syntax(schemaText) != nil {
		return nil
	}
	r := resolver{root: gjson.Parse(schemaText), budget: resolveBudget, choose: slices.Clone[[]gjson.Result]}
	shape := r.resolve(r.root)
	for _, key := range location {
		schemas := shape.property(key)
		if i, err := strconv.Atoi(key); err == nil && i >= 0 {
			schemas = append(schemas, shape.item(i))
		}
		shape = r.resolve(schemas...)
	}
	return shape
}

// Number returns a numeric keyword exactly, or nil if the shape has none.
func (s Shape) Number(keyword string) *big.Rat {
	value := s.Get(keyword)
	if value.Type != gjson.Number {
		return nil
	}
	r, _ := new(big.Rat).SetString(string(tractable(value.Raw)))
	return r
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

// Properties returns the names of the declared properties, in order.
func (s Shape) Properties() []string {
	var names []string
	for _, part := range s {
		for key := range part.Get("properties").ForEach {
			if !slices.Contains(names, key.Str) {
				names = append(names, key.Str)
			}
		}
	}
	return names
}

func (s Shape) required() []string {
	var names []string
	for _, part := range s {
		for _, key := range part.Get("required").Array() {
			if key.Type == gjson.String {
				names = append(names, key.Str)
			}
		}
	}
	return names
}

// property returns the schemas of one property.
func (s Shape) property(key string) []gjson.Result {
	var schemas []gjson.Result
	for _, part := range s {
		if declared := part.Get("properties." + gjson.Escape(key)); declared.Exists() {
			schemas = append(schemas, declared)
		}
	}
	if schemas == nil {
		return []gjson.Result{s.Get("additionalProperties")}
	}
	return schemas
}

// items returns the schemas of an array's first items, and that of the rest.
func (s Shape) items() (prefix []gjson.Result, rest gjson.Result) {
	if list := s.Get("items"); list.IsArray() {
		return list.Array(), s.Get("additionalItems")
	}
	return s.Get("prefixItems").Array(), s.Get("items")
}

func (s Shape) item(i int) gjson.Result {
	prefix, rest := s.items()
	if i < len(prefix) {
		return prefix[i]
	}
	return rest
}

// resolveBudget is more schemas than any real tool's arguments need.
const resolveBudget = 2000

// A resolver gathers shapes from one schema.
type resolver struct {
	root   gjson.Result
	budget int                                 // schemas left to visit, which ends recursion
	choose func([]gjson.Result) []gjson.Result // among the alternatives of anyOf or oneOf
}

func (r *resolver) resolve(schemas ...gjson.Result) Shape { return r.add(nil, schemas...) }

// add takes each schema once, which ends a cycle of references.
func (r *resolver) add(shape Shape, schemas ...gjson.Result) Shape {
	for _, s := range schemas {
		if !s.IsObject() || slices.ContainsFunc(shape, func(known gjson.Result) bool { return known.Raw == s.Raw }) {
			continue
		}
		r.budget--
		if r.budget < 0 {
			break
		}
		shape = r.add(append(shape, s), follow(r.root, s.Get("$ref").Str))
		shape = r.add(shape, s.Get("allOf").Array()...)
		for _, keyword := range []string{"anyOf", "oneOf"} {
			if alternatives := s.Get(keyword).Array(); len(alternatives) > 0 {
				shape = r.add(shape, r.choose(alternatives)...)
			}
		}
	}
	return shape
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
