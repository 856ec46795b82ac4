// Package schema checks a call's arguments against JSON's grammar and the
// tool's JSON Schema, and says in plain words what is wrong and where.
package schema

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Kind sorts problems.
type Kind int

// The kinds of problem.
const (
	NotJSON      Kind = iota
	NotObject         // an array, a scalar, or an object encoded twice
	Mismatch          // against the schema
	DuplicateKey      // parsers disagree on which value wins
	Empty             // no text, for a tool that requires nothing
)

// A Problem is one thing wrong with a call's arguments. Its words suit both a
// person and the model that has to try again.
type Problem struct {
	Kind     Kind
	Offset   int      // in bytes; for a Mismatch, that of the value, or of the object that lacks it
	Location []string // keys and indexes down to the value, present or missing
	Keyword  string   // for a Mismatch, the schema's keyword that is broken
	Cause    string   // a few words to stand under a caret
	Message  string   // one sentence on what is wrong
	Fix      string   // one sentence on what to do
}

// Blocks reports whether the problem should keep the tool from running.
func (p Problem) Blocks() bool {
	return p.Kind != DuplicateKey && p.Kind != Empty
}

// maxProblems bounds each kind of problem, so that a long list of bad items
// does not make a longer list of complaints.
const maxProblems = 20

// Check returns the problems of arguments, those that block first and each
// kind in the order of the text. With no schema, or one that does not compile,
// the arguments need only be a JSON object. It is safe for concurrent use.
func Check(schemaText, arguments string) []Problem {
	if isBlank(arguments) {
		return []Problem{empty(schemaText)}
	}
	if p := Syntax(arguments); p != nil {
		return []Problem{*p}
	}
	root, duplicates := parse(arguments)
	if root.kind() != "object" {
		return []Problem{notObject(root)}
	}
	return append(mismatches(schemaText, root), duplicates...)
}

func empty(schemaText string) Problem {
	p := Problem{
		Kind:    Empty,
		Cause:   "empty, read as {}",
		Message: "The arguments are empty text, which a JSON parser refuses.",
		Fix:     "Send {} for a call with no arguments.",
	}
	if root, _ := parse("{}"); len(mismatches(schemaText, root)) > 0 {
		p.Kind, p.Cause = NotJSON, "empty"
		p.Message = "The arguments are empty, but the tool requires some."
		p.Fix = "Send a JSON object with the required properties."
	}
	return p
}

func notObject(root *node) Problem {
	p := Problem{Kind: NotObject, Offset: root.offset}
	if root.holds() == "object" {
		p.Cause = "encoded twice"
		p.Message = "The arguments are encoded twice: a JSON string that holds the object."
		p.Fix = "Send the object itself, without the outer quotes and the backslashes."
		return p
	}
	p.Cause = "want object, got " + root.kind()
	p.Message = fmt.Sprintf("The arguments are %s, not an object.", withArticle(root.kind()))
	p.Fix = `Send one JSON object that names each argument, as in {"name": value}.`
	return p
}

const whitespace = " \t\r\n"

func isBlank(text string) bool { return strings.Trim(text, whitespace) == "" }

func withArticle(kind string) string {
	switch kind {
	case "null":
		return kind
	case "array", "integer", "object":
		return "an " + kind
	}
	return "a " + kind
}

// shorten cuts text to about limit bytes, for quoting in a sentence.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}
