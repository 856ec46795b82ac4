package schema

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// base is the address that a schema's references are resolved against.
const base = "tool:///schema"

// Compiles returns why schemaText is not a usable JSON Schema, or nil if it is
// one or is "".
func Compiles(schemaText string) error {
	if schemaText == "" {
		return nil
	}
	_, err := compiled(schemaText)
	return err
}

// maxCached is the number of schemas at which the cache starts afresh.
const maxCached = 1024

var cache = struct {
	sync.Mutex
	validators map[string]func() (*validator, error)
}{validators: map[string]func() (*validator, error){}}

func compiled(schemaText string) (*validator, error) {
	cache.Lock()
	get := cache.validators[schemaText]
	if get == nil {
		if len(cache.validators) == maxCached {
			clear(cache.validators)
		}
		text := strings.Clone(schemaText) // it may be a slice of a large request
		get = sync.OnceValues(func() (*validator, error) { return compile(text) })
		cache.validators[text] = get
	}
	cache.Unlock()
	return get()
}

// A validator is a compiled schema that gives up rather than run away.
type validator struct {
	schema *jsonschema.Schema

	mu    sync.Mutex // held while validating
	steps int        // how many more references may be followed
}

// A runaway is the reason that a validation was abandoned. The library cannot
// be cancelled, so it travels as a panic, which validate recovers.
type runaway string

func (r runaway) Error() string { return string(r) }

func (v *validator) validate(n *node) (err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	defer func() {
		switch r := recover().(type) {
		case nil:
		case runaway:
			err = r
		default:
			panic(r)
		}
	}()
	v.steps = 50_000 + 20*len(n.raw)
	return v.schema.Validate(n.value)
}

// step is called for each reference followed: a few dozen of them can describe
// billions of alternatives.
func (v *validator) step(any) error {
	v.steps--
	if v.steps < 0 {
		panic(runaway("its references branch too often"))
	}
	return nil
}

func compile(schemaText string) (*validator, error) {
	if p := Syntax(schemaText); p != nil {
		return nil, fmt.Errorf("not JSON: %s at offset %d", p.Cause, p.Offset)
	}
	root, _ := parse(schemaText)
	v := &validator{}
	c := jsonschema.NewCompiler()
	c.DefaultDraft(normalize(root.value))
	c.UseLoader(jsonschema.SchemeURLLoader{}) // no files and no network
	c.UseRegexpEngine(compilePattern)
	c.RegisterFormat(&jsonschema.Format{Name: stepFormat, Validate: v.step})
	c.AssertFormat()
	err := c.AddResource(base, root.value)
	if err == nil {
		v.schema, err = c.Compile(base)
	}
	if err != nil {
		return nil, compileError(err, root)
	}
	return v, nil
}

// compileError puts the library's tree of reasons into one line.
func compileError(err error, root *node) error {
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return fmt.Errorf("it refers to %s, and only references within the schema are followed",
			strings.TrimPrefix(load.URL, "tool:///"))
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if reasons, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok && strings.TrimSuffix(invalid.URL, "#") == base {
			if problems := explain(reasons, root); len(problems) > 0 {
				return errors.New(strings.TrimSuffix(strings.Replace(problems[0].Message, "The arguments object", "it", 1), "."))
			}
		}
	}
	return errors.New(strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), base, "")), " "))
}
