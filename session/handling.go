package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"toolstep/tools"
	"toolstep/tools/schema"
	"toolstep/transcripts"
	"toolstep/transcripts/wire"
)

// A handling is what approving a call in the built-in loop would do.
type handling struct {
	known   bool // no tool is to run: outcome says what happens
	outcome transcripts.Outcome
	runner  tools.Runner
	confirm bool
}

func (h handling) needsPerson() bool {
	return !h.known && (h.runner == nil || h.confirm)
}

func (x *exchange) handling(i int) handling {
	reply := x.round.Reply
	c := reply.Calls[i]
	binding, declared := x.binding(c.Name)
	h := handling{known: true, runner: binding.Runner, confirm: binding.Confirm}

	origin := x.calls[i].origin
	edited := origin == added || !sameCall(x.received.Calls[origin], c) || reply.CutOff() != x.received.CutOff()
	recorded, isRecorded := transcripts.Outcome{}, false
	if x.turn.Recorded != nil && origin != added && x.round.Source == transcripts.Recorded {
		recorded, isRecorded = x.turn.Recorded(origin, edited)
	}
	planned, isPlanned := x.d.plan.Results[c.Name]
	switch problem := x.callProblem(c, binding.Tool, declared); {
	case isPlanned && problem == "":
		h.outcome = transcripts.Outcome{How: transcripts.Injected, Content: planned}
	case isRecorded && (!edited || problem == ""):
		h.outcome = recorded
	case problem != "":
		h.outcome = transcripts.Outcome{How: transcripts.Rejected, Content: "Error: " + problem, IsError: true}
	default:
		h.known = false
	}
	return h
}

// binding finds a tool among those that can be run, and then among those that are only declared.
func (x *exchange) binding(name string) (tools.Binding, bool) {
	if i := slices.IndexFunc(x.turn.Tools, func(b tools.Binding) bool { return b.Name == name }); i >= 0 {
		return x.turn.Tools[i], true
	}
	tool, declared := x.round.Request.Tool(name)
	return tools.Binding{Tool: tool}, declared || !x.round.Request.AllTools
}

// callProblem tells the model why its call will not be run and what to fix. It is "" for a good call.
func (x *exchange) callProblem(c wire.Call, tool tools.Tool, declared bool) string {
	if !declared {
		var names []string
		for _, tool := range x.round.Request.Tools {
			names = append(names, tool.Name)
		}
		return fmt.Sprintf("there is no tool named %q. The tools are: %s.", c.Name, cmp.Or(strings.Join(names, ", "), "none"))
	}
	if x.round.Reply.CutOff() {
		return fmt.Sprintf("your reply was cut off before it was complete, so %s was not run. Call it again with complete arguments.", c.Name)
	}
	if c.Custom || tool.Kind == tools.Custom {
		return ""
	}
	var sentences []string
	for _, problem := range schema.Check(tool.Schema, c.Arguments) {
		if problem.Blocks() {
			sentences = append(sentences, problem.Message, problem.Fix)
		}
	}
	if sentences == nil {
		return ""
	}
	return fmt.Sprintf("%s was not run. %s", c.Name, strings.Join(sentences, " "))
}
