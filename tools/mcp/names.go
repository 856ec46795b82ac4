package mcp

import (
	"cmp"
	"fmt"
	"regexp"

	"toolstep/tools"
)

// Every provider accepts a name of up to maxName characters of which refused matches none.
const maxName = 64

var refused = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// Bind returns the tools of servers under names that providers accept and that
// differ from each other and from taken. A name that is already both stays as
// it is; one that is shared gets its server's name in front.
func Bind(servers []*Server, taken []string) []tools.Binding {
	uses, used := map[string]int{}, map[string]bool{}
	for _, name := range taken {
		uses[name], used[name] = 1, true
	}
	for _, s := range servers {
		for _, tool := range s.tools {
			uses[tool.Name]++
			used[tool.Name] = true
		}
	}
	var bindings []tools.Binding
	for _, s := range servers {
		for _, tool := range s.tools {
			b := tools.Binding{Tool: tool, Runner: runner{s, tool.Name}, Confirm: s.config.Confirm}
			if uses[tool.Name] > 1 {
				b.Name = unused(s.prefix()+"_"+tool.Name, used)
			} else if acceptable(tool.Name, "") != tool.Name {
				b.Name = unused(tool.Name, used)
			}
			bindings = append(bindings, b)
		}
	}
	return bindings
}

func (s *Server) prefix() string {
	own := "mcp"
	if info := s.session.InitializeResult().ServerInfo; info != nil {
		own = cmp.Or(info.Name, own)
	}
	name := acceptable(cmp.Or(s.config.Name, own), "")
	return name[:min(len(name), maxName/2)]
}

// unused returns an acceptable form of name that is not in used, and adds it.
func unused(name string, used map[string]bool) string {
	candidate := acceptable(name, "")
	for n := 2; used[candidate]; n++ {
		candidate = acceptable(name, fmt.Sprint("_", n))
	}
	used[candidate] = true
	return candidate
}

func acceptable(name, suffix string) string {
	name = cmp.Or(refused.ReplaceAllString(name, "_"), "tool")
	return name[:min(len(name), maxName-len(suffix))] + suffix
}
