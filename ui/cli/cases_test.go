package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// An expectation is a NAME.expect.json in testdata/cases.
type expectation struct {
	Rounds               []shownRound
	Provider             string
	Error, Warning, Note []string
	Absent               []string
}

// In an expectation, a field that is nil may have any value.
type shownRound struct {
	API, Text *string
	Status    *int
	Stream    *bool
	Calls     *[]shownCall
}

type shownCall struct{ ID, Name, Arguments, Result *string }

func TestCases(t *testing.T) {
	expectations, _ := filepath.Glob("testdata/cases/*.expect.json")
	if len(expectations) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range expectations {
		stem := strings.TrimSuffix(path, ".expect.json")
		t.Run(filepath.Base(stem), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			file := stem + ".har"
			if _, err := os.Stat(file); err != nil {
				file = stem + ".json"
			}
			want := decoded[expectation](t, string(text))
			if got := shownRounds(t, "", file); want.Rounds != nil && !fits(reflect.ValueOf(want.Rounds), reflect.ValueOf(got)) {
				shown, _ := json.Marshal(got)
				t.Errorf("show gives %s", shown)
			}
			checkFindings(t, file, want)
			checkReopens(t, file)
		})
	}
}

func decoded[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.200s", err, text)
	}
	return value
}

func shownRounds(t *testing.T, stdin, file string) []shownRound {
	t.Helper()
	stdout, _, _ := inProcess(stdin, "show", "--json", file)
	return decoded[struct{ Rounds []shownRound }](t, stdout).Rounds
}

// fits reports whether got equals want wherever want is not nil.
func fits(want, got reflect.Value) bool {
	switch want.Kind() {
	case reflect.Pointer:
		return want.IsNil() || !got.IsNil() && fits(want.Elem(), got.Elem())
	case reflect.Slice:
		same := want.Len() == got.Len()
		for i := 0; same && i < want.Len(); i++ {
			same = fits(want.Index(i), got.Index(i))
		}
		return same
	case reflect.Struct:
		same := true
		for i := 0; same && i < want.NumField(); i++ {
			same = fits(want.Field(i), got.Field(i))
		}
		return same
	}
	return want.Equal(got)
}

func checkFindings(t *testing.T, file string, want expectation) {
	stdout, _, code := inProcess("", "check", "--json", "--provider", want.Provider, file)
	found := map[string][]string{}
	for _, f := range decoded[struct {
		Findings []struct{ Rule, Severity string }
	}](t, stdout).Findings {
		found[f.Severity] = append(found[f.Severity], f.Rule)
		if slices.Contains(want.Absent, f.Rule) {
			t.Errorf("false %s", f.Rule)
		}
	}
	for severity, rules := range map[string][]string{"error": want.Error, "warning": want.Warning, "note": want.Note} {
		for _, rule := range rules {
			if !slices.Contains(found[severity], rule) {
				t.Errorf("no %s %s in %v", severity, rule, found)
			}
		}
	}
	if want.Error != nil && len(want.Error) == 0 && len(found["error"]) > 0 || code != min(len(found["error"]), 1) {
		t.Errorf("exit code %d with errors %v", code, found["error"])
	}
}

// checkReopens checks that a file's export as HAR reads as the file does.
func checkReopens(t *testing.T, file string) {
	har, _, _ := inProcess("", "export", "--as", "har", file)
	if !reflect.DeepEqual(shownRounds(t, "", file), shownRounds(t, har, "-")) {
		t.Error("the exported HAR shows other rounds")
	}
	if stdout, stderr, code := inProcess(har, "diff", file, "-"); code != 0 {
		t.Errorf("the exported HAR differs: %s%s", stdout, stderr)
	}
}
