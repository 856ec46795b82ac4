package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"toolstep/tools"
)

// A declaration is a tool and the place where it is declared.
type declaration struct {
	tool tools.Tool
	path string // of the object that holds its name
}

// ReadTool reads a declaration in the shape of any API. It reports whether raw
// is an object with a name or a type.
func ReadTool(raw string) (tools.Tool, bool) {
	if !IsObject(raw) {
		return tools.Tool{}, false
	}
	d := readDeclaration(gjson.Parse(raw), "")
	return d.tool, d.tool.Name != ""
}

func readDeclaration(object gjson.Result, path string) declaration {
	kind := object.Get("type").Str
	// Chat Completions keeps everything in an inner object, even for a provider's own types.
	key := "function"
	if kind == "custom" {
		key = kind
	}
	if inner := object.Get(key); inner.IsObject() {
		object, path = inner, path+"."+key
	}
	tool := tools.Tool{
		Name:        object.Get("name").Str,
		Description: object.Get("description").Str,
		Strict:      object.Get("strict").Type == gjson.True,
	}
	schema := object.Get("input_schema")
	switch {
	case kind == "custom" && !schema.Exists(): // with a schema, it is Anthropic's word for a function
		tool.Kind = tools.Custom
	case kind != "" && kind != "function" && kind != "custom":
		tool.Kind, tool.Name = tools.Other, cmp.Or(tool.Name, kind)
	case !schema.Exists():
		schema = object.Get("parameters")
	}
	if schema.Type != gjson.Null {
		tool.Schema = schema.Raw
	}
	return declaration{tool, path}
}

// readDeclarations reads a list of tools. A namespace gives way to the tools in it.
func readDeclarations(list gjson.Result, path string) []declaration {
	var all []declaration
	for i, object := range objectsIn(list) {
		path := elementPath(path, i)
		if object.Get("type").Str != "namespace" {
			all = append(all, readDeclaration(object, path))
			continue
		}
		for j, inner := range objectsIn(object.Get("tools")) {
			all = append(all, readDeclaration(inner, elementPath(path+".tools", j)))
		}
	}
	return all
}

// declaredIn returns the tools that an entry of the history adds, as
// additional_tools and the output of a tool search do.
func declaredIn(m *Message) []declaration {
	if m.Role != FromSystem && len(m.Items) == 0 || !strings.Contains(m.Raw, `"tools"`) {
		return nil
	}
	object := gjson.Parse(m.Raw)
	if object.Get("type").Str == "mcp_list_tools" { // the provider runs these
		return nil
	}
	return readDeclarations(object.Get("tools"), "tools")
}

// A placedPiece is a piece and, for a message, its index in the history.
type placedPiece struct {
	*piece
	index int
}

// declaring returns the pieces that declare tools: members first, then messages.
func (r *Request) declaring() []placedPiece {
	var members, messages []placedPiece
	r.rope.walk(0, 0, func(n *rope) bool { return n.tools == 0 }, func(i int, p *piece) bool {
		switch {
		case len(p.declarations) == 0:
		case p.message == nil:
			members = append(members, placedPiece{piece: p})
		default:
			messages = append(messages, placedPiece{p, i - r.first})
		}
		return true
	})
	return append(members, messages...)
}

func (r *Request) readTools() {
	pieces := r.declaring()
	r.cost += len(pieces)
	if b := r.basis; b != nil && slices.Equal(pieces, b.declaring()) {
		r.Tools, r.declarations = b.Tools, b.declarations
		return
	}
	known := map[string]bool{}
	for _, p := range pieces {
		r.cost += itemCost * len(p.declarations)
		for _, d := range p.declarations {
			if p.message != nil {
				if known[d.tool.Name] { // a search found a tool that was declared as deferred
					continue
				}
				d.path = r.MessagePath(p.index) + "." + d.path
			}
			known[d.tool.Name] = true
			r.Tools, r.declarations = append(r.Tools, d.tool), append(r.declarations, d)
		}
	}
}
