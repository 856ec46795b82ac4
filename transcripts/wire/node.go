package wire

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"toolstep/tools/rawjson"
)

// A node is a JSON value that a stream builds up. It stays as it was written
// until something inside it changes. The zero value is null.
type node struct {
	raw string // the value, while shape is asWritten

	shape   shape
	escaped []byte // a string, between its quotes; so an escape may arrive in two halves
	keys    []string
	members map[string]*node
	items   []*node
}

type shape int

const (
	asWritten shape = iota
	asText
	asObject
	asList
)

// set replaces the value.
func (n *node) set(raw string) { *n = node{raw: raw} }

// open takes the value apart so that it can grow. A value of another shape is dropped.
func (n *node) open(s shape) {
	if n.shape == s {
		return
	}
	value := gjson.Parse(n.raw)
	*n = node{shape: s}
	switch {
	case s == asText && value.Type == gjson.String:
		n.escaped = []byte(unquoted(value))
	case s == asObject && value.IsObject():
		for key, member := range value.ForEach {
			n.member(key.Str).set(member.Raw)
		}
	case s == asList && value.IsArray():
		for _, item := range value.ForEach {
			n.items = append(n.items, &node{raw: item.Raw})
		}
	}
}

// extend adds a JSON string to the end of a string. It ignores any other value.
func (n *node) extend(text gjson.Result) {
	if text.Type == gjson.String {
		n.open(asText)
		n.escaped = append(n.escaped, unquoted(text)...)
	}
}

// member returns a member of an object, which it adds if need be.
func (n *node) member(key string) *node {
	n.open(asObject)
	if n.members[key] == nil {
		if n.members == nil {
			n.members = map[string]*node{}
		}
		n.keys, n.members[key] = append(n.keys, key), &node{}
	}
	return n.members[key]
}

// peek returns a member of an object without adding it.
func (n *node) peek(key string) gjson.Result {
	n.open(asObject)
	if member := n.members[key]; member != nil {
		return gjson.Parse(member.String())
	}
	return gjson.Result{}
}

// item returns item i of a list, or a new last item if there is none.
func (n *node) item(i int) *node {
	n.open(asList)
	if i < 0 || i >= len(n.items) {
		i, n.items = len(n.items), append(n.items, &node{})
	}
	return n.items[i]
}

// push adds a last item to a list.
func (n *node) push(raw string) { n.item(-1).set(raw) }

// update sets the members of an object from those of another, but for the keys
// to skip. A null replaces nothing.
func (n *node) update(from gjson.Result, skip ...string) {
	if !from.IsObject() {
		return
	}
	for key, value := range from.ForEach {
		if slices.Contains(skip, key.Str) {
			continue
		}
		if member := n.member(key.Str); value.Type != gjson.Null {
			member.set(value.Raw)
		}
	}
}

// String returns the value as JSON.
func (n *node) String() string {
	if n.shape == asWritten && n.raw != "" {
		return n.raw
	}
	var out strings.Builder
	n.writeTo(&out)
	return out.String()
}

func (n *node) writeTo(out *strings.Builder) {
	switch n.shape {
	case asWritten:
		if n.raw == "" {
			out.WriteString("null")
		}
		out.WriteString(n.raw)
	case asText:
		out.WriteByte('"')
		out.Write(n.escaped)
		out.WriteByte('"')
	case asObject:
		out.WriteByte('{')
		for i, key := range n.keys {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString(rawjson.Quote(key) + ":")
			n.members[key].writeTo(out)
		}
		out.WriteByte('}')
	case asList:
		out.WriteByte('[')
		for i, item := range n.items {
			if i > 0 {
				out.WriteByte(',')
			}
			item.writeTo(out)
		}
		out.WriteByte(']')
	}
}

// unquoted returns a JSON string without its quotes, and with its escapes.
func unquoted(text gjson.Result) string { return text.Raw[1 : len(text.Raw)-1] }
