package schema

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"toolstep/tools/rawjson"
)

// property returns the schema of an object whose one property is "x".
func property(schema string) string {
	return `{"type":"object","required":["x"],"properties":{"x":` + schema + `}}`
}

func messages(problems []Problem) string {
	var all []string
	for _, p := range problems {
		all = append(all, p.Message)
	}
	return strings.Join(all, " ")
}

func TestMismatchMessages(t *testing.T) {
	const pets = `{"oneOf":[
		{"properties":{"kind":{"const":"cat"},"lives":{"type":"integer"}},"required":["kind","lives","name"]},
		{"properties":{"kind":{"const":"dog"}},"required":["kind"]}]}`
	for _, c := range []struct{ schema, value, want string }{
		{`{"type":"string"}`, `"a"`, ``},
		{`{"type":"string"}`, `7`, `"x" must be a string, but is the number 7.`},
		{`{"type":"string"}`, `null`, `"x" must be a string, but is null.`},
		{`{"type":"integer"}`, `1.0`, ``},
		{`{"type":"integer"}`, `"7"`, `"x" must be an integer, but is a string that holds a number: "7".`},
		{`{"type":"array"}`, `"[1]"`, `"x" must be an array, but is a string that holds an array: "[1]".`},
		{`{"enum":["c","f"]}`, `"k"`, `"x" must be one of "c", "f", but is "k".`},
		{`{"const":9007199254740992}`, `9007199254740993`, `"x" must be 9007199254740992, but is 9007199254740993.`},
		{`{"maximum":9007199254740992}`, `9007199254740993`, `"x" must be at most 9007199254740992, but is 9007199254740993.`},
		{`{"multipleOf":0.01}`, `19.99`, ``},
		{`{"maximum":5}`, `1e9999999`, `"x" must be at most 5, but is 1e9999999.`},
		{`{"type":"integer","maximum":1e9999999}`, `-1e9999999`, ``},
		{`{"exclusiveMinimum":0}`, `1e-9999999`, ``},
		{`{"minimum":0,"exclusiveMinimum":true}`, `0`, `"x" must be more than 0, but is 0.`},
		{`{"maxLength":18446744073709551615}`, `"a"`, ``},
		{`{"maxLength":1}`, `"éé"`, `"x" must have at most 1 character, but has 2.`},
		{`{"pattern":"^(?!-)\\w+$"}`, `"a"`, ``},
		{`{"pattern":"^(?!-).+$"}`, `"-a"`, `"x" must match the pattern ^(?!-).+$, but is "-a".`},
		{`{"pattern":"^\\d$"}`, `"1\n"`, `"x" must match the pattern ^\d$, but is "1\n".`},
		{`{"pattern":"^a\\sb$"}`, `"a\u00a0b"`, ``},
		{`{"pattern":"^\\p{L}[\\w\\_-]$"}`, `"é_"`, ``},
		{`{"format":"email"}`, `"nobody"`, ``},
		{`{"type":"string","enum":["a"],"nullable":true}`, `null`, ``},
		{`{"allOf":[{"type":"object"}],"nullable":true}`, `null`, ``},
		{`{"items":[{"type":"string"},{"type":"number"}]}`, `["a","b"]`, `"x[1]" must be a number, but is the string "b".`},
		{`{"prefixItems":[{"type":"string"}],"items":false}`, `["a",1]`, `"x[1]" is not allowed.`},
		{`{"properties":{"format":{"type":"string"},"nullable":true}}`, `{"format":1}`, `"x.format" must be a string, but is the number 1.`},
		{`{"additionalProperties":false,"required":["a"]}`, `{"b":1}`, `"x.a" is required but missing. "x.b" is not a declared property.`},
		{`{"anyOf":[{"type":"null"},{"type":"string"}]}`, `1`, `"x" must be a string or null, but is the number 1.`},
		{`{"anyOf":[{"type":"null"},{"type":"integer","minimum":2}]}`, `1`, `"x" must be at least 2, but is 1.`},
		{`{"anyOf":[{"const":"a"},{"const":"b"}]}`, `"c"`, `"x" must be one of "a", "b", but is "c".`},
		{pets, `{"kind":"cat"}`, `"x.lives" is required but missing. "x.name" is required but missing.`},
		{pets, `{"kind":"cow"}`, `"x.kind" must be one of "cat", "dog", but is "cow".`},
		{`{"$ref":"#/properties/x"}`, `1`, ``},
		{`{"type":"text"}`, `1`, ``},
	} {
		if got := messages(Check(property(c.schema), `{"x":`+c.value+`}`)); got != c.want {
			t.Errorf("%s on %s:\n got %s\nwant %s", c.schema, c.value, got, c.want)
		}
	}
}

func TestKindsAndPlaces(t *testing.T) {
	list := property(`{"items":{"required":["a/b"],"properties":{"a/b":{"type":"integer"}}}}`)
	for _, c := range []struct {
		schema, marked string // the ‸ marks the offset
		kind           Kind
		cause          string
		location       []string
	}{
		{list, `‸`, NotJSON, "empty", nil},
		{`{"type":"object"}`, `‸ `, Empty, "empty, read as {}", nil},
		{"", `‸`, Empty, "empty, read as {}", nil},
		{"", ` ‸[1]`, NotObject, "want object, got array", nil},
		{"", `‸null`, NotObject, "want object, got null", nil},
		{list, `‸"{\"x\":[]}"`, NotObject, "encoded twice", nil},
		{list, `{"x":1, ‸"\u0078":[]}`, DuplicateKey, "duplicate key", []string{"x"}},
		{list, `{"é":0, "x": [{"a/b":1}, {"a/b" : ‸"no"}]}`, Mismatch, "want integer, got string", []string{"x", "1", "a/b"}},
		{list, `{"x": [ ‸{}]}`, Mismatch, `missing "a/b"`, []string{"x", "0", "a/b"}},
	} {
		problems := Check(c.schema, strings.Replace(c.marked, "‸", "", 1))
		if len(problems) != 1 {
			t.Fatalf("%s: got %+v, want one problem", c.marked, problems)
		}
		p := problems[0]
		if p.Kind != c.kind || p.Cause != c.cause || p.Offset != strings.Index(c.marked, "‸") || !slices.Equal(p.Location, c.location) {
			t.Errorf("%s: got %+v", c.marked, p)
		}
		if want := c.kind != Empty && c.kind != DuplicateKey; p.Blocks() != want {
			t.Errorf("%s: Blocks() = %v", c.marked, p.Blocks())
		}
	}
}

func TestOldDraftsCompile(t *testing.T) {
	for _, schema := range []string{
		`{"$schema":"http://json-schema.org/draft-04/schema#","properties":{"x":{"minimum":1,"exclusiveMinimum":false}}}`,
		`{"$schema":"http://json-schema.org/draft-07/schema#","definitions":{"n":{"$id":"#n","minimum":1}},"properties":{"x":{"$ref":"#n"}}}`,
		`{"$schema":"https://example.com/own","properties":{"x":{"$id":"#/properties/x","minimum":1}}}`,
	} {
		if got := messages(Check(schema, `{"x":0}`)); got != `"x" must be at least 1, but is 0.` {
			t.Errorf("%s: got %q (%v)", schema, got, Compiles(schema))
		}
	}
}

func TestCompilesSaysWhy(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type":"object"`:                 "not JSON: cut off in an object",
		property(`{"type":"str"}`):         `"properties.x.type" must be one of "array", "boolean"`,
		property(`{"required":true}`):      `"properties.x.required" must be an array`,
		property(`{"pattern":"("}`):        "properties.x.pattern",
		property(`{"$ref":"#/$defs/not"}`): "#/$defs/not",
	} {
		if err := Compiles(schema); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line with %s", schema, err, want)
		}
	}
}

func TestReferencesStayInside(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was asked") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(file, []byte(`{"type":"string"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, ref := range []string{server.URL, "file://" + filepath.ToSlash(file), filepath.ToSlash(file)} {
		if err := Compiles(property(`{"$ref":` + rawjson.Quote(ref) + `}`)); err == nil || !strings.Contains(err.Error(), "only references within") {
			t.Errorf("%s: got %v", ref, err)
		}
	}
}

func TestRunawaysEnd(t *testing.T) {
	var defs []string
	for i := range 60 {
		defs = append(defs, fmt.Sprintf(`"d%d":{"anyOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1))
	}
	branching := `{"$ref":"#/$defs/d0","$defs":{` + strings.Join(defs, ",") + `,"d60":false}}`
	arguments := `{"x":"` + strings.Repeat("a", 100) + `!"}`
	for schema, cause := range map[string]string{
		property(`{"pattern":"^(a+)+$"}`):           "want pattern ^(a+)+$",
		property(`{"pattern":"^(?=a)(a|a?)+\\1$"}`): "too costly to check",
		branching: "too costly to check",
	} {
		if problems := Check(schema, arguments); len(problems) != 1 || problems[0].Cause != cause {
			t.Errorf("%.60s: got %+v", schema, problems)
		}
	}
}

func TestProblemsAreBoundedAndChecksConcurrent(t *testing.T) {
	arguments := `{"x":[` + strings.Repeat("1,", 2000) + `1]}`
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			problems := Check(property(`{"items":{"type":"string"}}`), arguments)
			if len(problems) != maxProblems || problems[0].Offset != len(`{"x":[`) {
				t.Errorf("got %d problems, the first %+v", len(problems), problems[0])
			}
		})
	}
	wg.Wait()
}

func FuzzCheck(f *testing.F) {
	for _, schema := range realistic {
		example, _ := Example(schema)
		f.Add(schema, example)
	}
	f.Fuzz(func(t *testing.T, schema, arguments string) {
		for _, p := range Check(schema, arguments) {
			if p.Offset < 0 || p.Offset > len(arguments) || p.Cause == "" || p.Message == "" || p.Fix == "" {
				t.Fatalf("incomplete problem %+v", p)
			}
		}
		if example, err := Example(schema); err == nil && len(Check(schema, example)) > 0 {
			t.Fatalf("the example %s does not fit", example)
		}
	})
}
