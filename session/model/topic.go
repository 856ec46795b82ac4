package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"toolstep/transcripts/wire"
)

// maxTries is how often the scripted model makes a call before it gives up.
const maxTries = 3

// A topic is what a demo's model can talk about. Its tool takes one string, the
// subject: a city, or an order's id.
type topic struct {
	tool, parameter string
	question        string // for a prompt that names no subject
	noun            string // a format that names a subject in a sentence

	subjects func(prompt string) []string
	correct  func(subject string) string          // a better form for a second try
	describe func(subject string, f facts) string // a sentence, or "" when the facts that it needs are not there
	compare  func(reports []report) string        // optional: a sentence on all the results together
}

// A report is a result, with the subject that it is about.
type report struct {
	subject string
	exchange
}

// next returns what the model says and calls after h.
func (t topic) next(h history) (text string, calls []wire.Call) {
	subjects := t.subjects(h.prompt)
	if len(h.tries) == 0 {
		if len(subjects) == 0 {
			return t.question, nil
		}
		return "", t.calls(subjects)
	}
	reports, failures := t.review(h, subjects)
	var again []string
	for _, f := range failures {
		told := slices.ContainsFunc(reports, func(r report) bool { return r.subject == f.subject })
		if subject := t.correct(f.subject); f.subject != "" && !told && !slices.Contains(again, subject) {
			again = append(again, subject)
		}
	}
	if len(again) > 0 && len(h.tries) < maxTries {
		return "", t.calls(again)
	}
	return t.answer(append(reports, failures...)), nil
}

func (t topic) calls(subjects []string) []wire.Call {
	calls := make([]wire.Call, len(subjects))
	for i, subject := range subjects {
		value, _ := json.Marshal(subject) // A string always encodes.
		calls[i] = wire.Call{Name: t.tool, Arguments: fmt.Sprintf(`{%q:%s}`, t.parameter, value)}
	}
	return calls
}

// review returns the results that need no second try, and the failures of the last turn.
func (t topic) review(h history, subjects []string) (reports, failures []report) {
	for i, turn := range h.tries {
		var again []string
		for j, e := range turn {
			r := report{t.subjectOf(e, j, subjects), e}
			if !e.failed() {
				reports = append(reports, r)
				continue
			}
			again = append(again, r.subject)
			if i == len(h.tries)-1 {
				failures = append(failures, r)
			}
		}
		subjects = again
	}
	return reports, failures
}

// subjectOf returns what a turn's ith result is about, given the subjects that
// the model meant to ask for. That is the one in its arguments, which a person
// may have changed, unless they are spoiled or failed for a subject of their own.
func (t topic) subjectOf(e exchange, i int, meant []string) string {
	subject, err := argument(e.call.Arguments, t.parameter)
	if err == nil && (!e.failed() || slices.Contains(meant, subject)) || len(meant) == 0 {
		return subject
	}
	return meant[min(i, len(meant)-1)]
}

// answer writes the final text.
func (t topic) answer(reports []report) string {
	var sentences []string
	for _, r := range reports {
		if s := t.sentence(r); !slices.Contains(sentences, s) {
			sentences = append(sentences, s)
		}
	}
	if t.compare != nil {
		sentences = append(sentences, t.compare(reports))
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}

func (t topic) sentence(r report) string {
	subject := clip(r.subject, 60)
	what := "that"
	if subject != "" {
		what = fmt.Sprintf(t.noun, subject)
	}
	content := strings.Join(strings.Fields(clip(r.result.Content, 200)), " ")
	switch {
	case r.denied():
		return fmt.Sprintf("I was not allowed to look up %s, so I cannot say.", what)
	case r.failed():
		return fmt.Sprintf("I could not look up %s. The last error was: “%s”", what, content)
	case content == "":
		return fmt.Sprintf("I looked up %s, but the result was empty.", what)
	}
	if f := factsIn(r.result.Content); subject != "" && f != nil {
		if s := t.describe(subject, f); s != "" {
			return s + f.aside() + "."
		}
	}
	return fmt.Sprintf("I looked up %s and got: “%s”", what, content)
}

// facts holds the members of a JSON result that have not been told yet.
type facts map[string]gjson.Result

// factsIn returns the members of content, or nil when it is no JSON object.
func factsIn(content string) facts {
	if object, ok := jsonObject(content); ok {
		return object.Map()
	}
	return nil
}

// tell uses up the named fact and returns it in format, or "" when there is none.
func (f facts) tell(name, format string) string {
	value := f[name]
	text := cmp.Or(value.Str, value.Raw)
	if value.String() == "" {
		return ""
	}
	delete(f, name)
	return fmt.Sprintf(format, clip(text, 80))
}

// aside tells the facts that are left, so that whatever a person adds to a result shows.
func (f facts) aside() string {
	var rest []string
	for name := range f {
		if value := f.tell(name, "%s"); value != "" {
			rest = append(rest, name+": "+value)
		}
	}
	if len(rest) == 0 {
		return ""
	}
	slices.Sort(rest)
	return " (" + clip(strings.Join(rest, ", "), 200) + ")"
}

func jsonObject(text string) (gjson.Result, bool) {
	object := gjson.Parse(text)
	return object, object.IsObject() && json.Valid([]byte(text))
}

// argument returns the subject in a call's arguments, for a demo's tool. The
// call may have been forced, so the arguments may be anything.
func argument(arguments, name string) (string, error) {
	object, ok := jsonObject(arguments)
	if value := strings.TrimSpace(object.Get(name).Str); ok && value != "" {
		return value, nil
	}
	return "", fmt.Errorf("invalid arguments: want a JSON object with %q as a string", name)
}
