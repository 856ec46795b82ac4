package agent

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"toolstep/transcripts/wire"
)

// maxValues bounds what a few aliases of aliases can expand to.
const maxValues = 500_000

// fromYAML converts text from nodes, since decoding would reorder keys and turn
// 2026-01-01 and 010 into other things.
func (d *document) fromYAML(text string) {
	var root *yaml.Node
	for dec := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		if err := dec.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			d.failYAML(text, err)
			return
		}
		if len(doc.Content) == 0 || isImplicitNull(doc.Content[0]) {
			continue
		}
		if root != nil {
			d.failAt(sourceOf(&doc), "a second YAML document starts here: keep one in each file")
			return
		}
		root = doc.Content[0]
	}
	if root == nil {
		d.failAt(source{line: 1, column: 1}, "the file is empty")
		return
	}
	c := converter{document: d}
	d.sources = map[int]source{}
	c.value(root, &yaml.Node{}, 0)
	d.json = string(c.out)
}

func sourceOf(n *yaml.Node) source { return source{n.Line, n.Column, n.Value} }

func isPlain(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && (n.Style == 0 || n.Style == yaml.TaggedStyle && n.ShortTag() != "!!str")
}

func isImplicitNull(n *yaml.Node) bool { return isPlain(n) && n.Value == "" }

// A converter writes YAML nodes as JSON.
type converter struct {
	*document
	out    []byte
	visits int
}

// enter returns the node that n stands for, or nil if conversion must end.
func (c *converter) enter(n *yaml.Node, depth int) *yaml.Node {
	c.visits++
	if depth > wire.MaxDepth {
		c.failAt(sourceOf(n), "this is nested more than %d levels deep, or an alias holds itself", wire.MaxDepth)
	} else if c.visits > maxValues || len(c.out) > wire.MaxBody {
		c.failAt(sourceOf(n), "the file is too large once its aliases are expanded")
	}
	if c.err != nil {
		return nil
	}
	return cmp.Or(n.Alias, n)
}

// value writes n, which is the value of key or an item of it.
func (c *converter) value(n, key *yaml.Node, depth int) {
	n = c.enter(n, depth)
	if n == nil {
		return
	}
	c.sources[len(c.out)] = sourceOf(n)
	switch n.Kind {
	case yaml.MappingNode:
		c.out = append(c.out, '{')
		for i, m := range c.members(n, depth) {
			c.comma(i)
			c.sources[len(c.out)] = sourceOf(m.key)
			c.quote(m.key.Value)
			c.out = append(c.out, ':')
			c.value(m.value, m.key, depth+1)
		}
		c.out = append(c.out, '}')
	case yaml.SequenceNode:
		c.out = append(c.out, '[')
		for i, item := range n.Content {
			c.comma(i)
			c.value(item, key, depth+1)
		}
		c.out = append(c.out, ']')
	default:
		c.scalar(n, key)
	}
}

func (c *converter) scalar(n, key *yaml.Node) {
	switch text := literal(n.Value); {
	case isPlain(n) && numberSign.MatchString(n.LineComment):
		c.failAt(sourceOf(n), "YAML takes %q for a comment: put the whole text in quotes, or a space after the #", n.LineComment)
	case isPlain(n) && n.Value == "None":
		if isPlain(key) { // pasted Python has quotes around its keys
			c.failAt(sourceOf(n), `None is null to Python and text to YAML: write null, or "None" in quotes`)
		}
		c.out = append(c.out, "null"...)
	case !isPlain(n) || text == "":
		c.quote(n.Value)
	case key.Value == "type" && n.Value == "null": // in a schema, as in `type: [string, null]`
		c.quote(n.Value)
	default:
		c.out = append(c.out, text...)
	}
}

func (c *converter) comma(i int) {
	if i > 0 {
		c.out = append(c.out, ',')
	}
}

func (c *converter) quote(text string) {
	c.out, _ = jsontext.AppendQuote(c.out, text) // invalid UTF-8 is replaced
}

var (
	numberSign = regexp.MustCompile(`^#\d`) // as in "order #481516"
	number     = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	fraction   = regexp.MustCompile(`^-?\.\d+$`)
	grouped    = regexp.MustCompile(`^-?[1-9]\d{0,2}(_\d{3})+(\.\d+)?$`)
)

// literal returns the JSON for an unquoted scalar, or "" if it is text.
func literal(text string) string {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return "null"
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return strings.ToLower(text)
	}
	if fraction.MatchString(text) {
		return strings.Replace(text, ".", "0.", 1)
	}
	if grouped.MatchString(text) {
		return strings.ReplaceAll(text, "_", "")
	}
	return number.FindString(text)
}

type member struct{ key, value *yaml.Node }

// members returns a mapping's members in order, with those that << merges in.
func (c *converter) members(n *yaml.Node, depth int) []member {
	var own []member
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		m := member{cmp.Or(pair[0].Alias, pair[0]), pair[1]}
		switch {
		case m.key.Kind != yaml.ScalarNode:
			c.failAt(sourceOf(m.key), "a key must be text: put a value that starts with { or [ in quotes")
		case isPlain(m.key) && strings.HasPrefix(m.key.Value, "\u00a0"):
			c.failAt(sourceOf(m.key), noBreakSpace)
		case seen[m.key.Value]:
			c.failAt(sourceOf(m.key), "%q is given twice: keep one", m.key.Value)
		case n.Style&yaml.FlowStyle != 0 && isImplicitNull(m.value):
			c.failAt(sourceOf(m.key), "%q has no value: between { and }, put text that holds a comma in quotes", m.key.Value)
		}
		own, seen[m.key.Value] = append(own, m), true
	}
	var all []member
	for _, m := range own {
		if m.key.Value != "<<" || !isPlain(m.key) {
			all = append(all, m)
			continue
		}
		for _, merged := range c.merged(m.value, depth+1) {
			if !seen[merged.key.Value] {
				all, seen[merged.key.Value] = append(all, merged), true
			}
		}
	}
	return all
}

// merged returns the members of a mapping, or of a list of them.
func (c *converter) merged(n *yaml.Node, depth int) []member {
	n = c.enter(n, depth)
	switch {
	case n == nil:
		return nil
	case n.Kind == yaml.MappingNode:
		c.visits += len(n.Content)
		return c.members(n, depth)
	case n.Kind != yaml.SequenceNode:
		c.failAt(sourceOf(n), "<< merges a mapping, such as *name")
	}
	var all []member
	for _, item := range n.Content {
		all = append(all, c.merged(item, depth+1)...)
	}
	return all
}
