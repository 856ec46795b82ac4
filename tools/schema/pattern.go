package schema

import (
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// matchTimeout bounds one match by backtracking.
const matchTimeout = 300 * time.Millisecond

// A pattern matches as ECMAScript does. It uses Go's engine, which cannot run
// away, wherever the two agree; look-arounds and back-references need the other.
type pattern struct {
	source       string
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp
}

func compilePattern(source string) (jsonschema.Regexp, error) {
	p := &pattern{source: source}
	p.linear, _ = regexp.Compile(source) // nil for what only the other reads
	backtracking, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		// Without the Unicode flag, needless escapes such as \_ are allowed.
		backtracking, err = regexp2.Compile(source, regexp2.ECMAScript)
	}
	switch {
	case err == nil:
		backtracking.MatchTimeout = matchTimeout
		p.backtracking = backtracking
	case p.linear == nil:
		return nil, err
	}
	return p, nil
}

func (p *pattern) String() string { return p.source }

func (p *pattern) MatchString(text string) bool {
	if p.backtracking == nil || p.linear != nil && !strings.ContainsFunc(text, isRareSpace) {
		return p.linear.MatchString(text)
	}
	matched, err := p.backtracking.MatchString(text)
	if err != nil {
		panic(runaway("the pattern " + shorten(p.source, 80) + " takes too long to match"))
	}
	return matched
}

// isRareSpace reports whether the engines may disagree on c, for \s or a dot.
func isRareSpace(c rune) bool {
	return c == '\uFEFF' || unicode.IsSpace(c) && !strings.ContainsRune(" \t\n\f", c)
}
