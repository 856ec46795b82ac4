package convert

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"

	"toolstep/transcripts/wire"
)

// binaryKey is the one key of the object that stands for binary data. Ruby's VCR
// writes the same in its own JSON.
const binaryKey = "base64_string"

// The limits on YAML, which costs far more to parse than JSON.
const (
	maxYAML        = 64 << 20
	maxYAMLMarks   = 1_000_000
	aliasAllowance = 16 << 20 // how many bytes aliases may repeat
)

// yamlAsJSON converts from nodes, so that keys stay in order and numbers as written.
func yamlAsJSON(text string) (string, error) {
	if len(text) > maxYAML || countMarks(text) > maxYAMLMarks {
		return "", fmt.Errorf("the cassette is larger than %d MiB or has more than about %d values", maxYAML>>20, maxYAMLMarks)
	}
	var document yaml.Node
	if err := yaml.Load([]byte(text), &document, yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(wire.MaxDepth)))); err != nil {
		return "", fmt.Errorf("the cassette is not valid YAML: %w", err)
	}
	w := jsonWriter{anchors: map[*yaml.Node][2]int{}}
	if err := w.write(&document); err != nil {
		return "", err
	}
	converted, _, err := wire.CutJSON(string(w.out))
	return converted, err
}

// countMarks counts the punctuation that values need, which bounds their number without parsing.
func countMarks(text string) (n int) {
	for _, mark := range []string{",", "[", "{", "- ", "-\n", "-\r", "? ", ": ", ":\n", ":\r"} {
		n += strings.Count(text, mark)
	}
	return n
}

// A jsonWriter writes YAML nodes as JSON. An alias is a copy of bytes already written.
type jsonWriter struct {
	out      []byte
	anchors  map[*yaml.Node][2]int // where in out each anchored node is
	repeated int
}

func (w *jsonWriter) write(n *yaml.Node) error {
	start := len(w.out)
	var err error
	switch n.Kind {
	case yaml.DocumentNode:
		err = w.writeAll(n.Content, false)
	case yaml.SequenceNode:
		w.out = append(w.out, '[')
		err = w.writeAll(n.Content, false)
		w.out = append(w.out, ']')
	case yaml.MappingNode:
		w.out = append(w.out, '{')
		err = w.writeAll(n.Content, true)
		w.out = append(w.out, '}')
	case yaml.AliasNode:
		err = w.repeat(n)
	default:
		w.writeScalar(n)
	}
	if n.Anchor != "" {
		w.anchors[n] = [2]int{start, len(w.out)}
	}
	return err
}

// writeAll writes the items of a list, or the keys and values of a mapping.
func (w *jsonWriter) writeAll(nodes []*yaml.Node, pairs bool) error {
	for i, n := range nodes {
		isKey := pairs && i%2 == 0
		if i > 0 && (isKey || !pairs) {
			w.out = append(w.out, ',')
		}
		if isKey {
			w.writeString(n.Value)
			w.out = append(w.out, ':')
		} else if err := w.write(n); err != nil {
			return err
		}
	}
	return nil
}

func (w *jsonWriter) repeat(alias *yaml.Node) error {
	span, ok := w.anchors[alias.Alias]
	if !ok {
		return fmt.Errorf("line %d: the alias %s refers to a key, or to a value that contains it", alias.Line, alias.Value)
	}
	w.repeated += span[1] - span[0]
	if w.repeated > aliasAllowance {
		return fmt.Errorf("the cassette's aliases repeat more than %d MiB", aliasAllowance>>20)
	}
	w.out = append(w.out, w.out[span[0]:span[1]]...)
	return nil
}

func (w *jsonWriter) writeScalar(n *yaml.Node) {
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		w.out = append(w.out, "null"...)
	case tag == "!!bool":
		w.out = fmt.Append(w.out, strings.EqualFold(n.Value, "true"))
	case (tag == "!!int" || tag == "!!float") && jsontext.Value(n.Value).IsValid():
		w.out = append(w.out, n.Value...)
	case tag == "!!binary" || tag == "!binary":
		w.out = append(w.out, `{"`+binaryKey+`":`...)
		w.writeString(n.Value)
		w.out = append(w.out, '}')
	default:
		w.writeString(n.Value)
	}
}

func (w *jsonWriter) writeString(text string) {
	w.out, _ = jsontext.AppendQuote(w.out, text) // the parser has refused text that is not UTF-8
}
