package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func example(path string) string {
	return filepath.Join("..", "..", "examples", filepath.FromSlash(path))
}

func TestExampleTranscripts(t *testing.T) {
	files, err := filepath.Glob(example("transcripts/*.jsonl"))
	if err != nil || len(files) == 0 {
		t.Fatalf("found no transcript (%v)", err)
	}
	local := regexp.MustCompile(`(?i)127\.0\.0\.1|localhost|stainless|/(tmp|home|root|users)/`)
	for _, file := range files {
		stdout, stderr, code := inProcess("", "replay", file, "--headless")
		if code != 0 || stdout == "" {
			t.Errorf("%s replays to %q, with exit code %d:\n%s", file, stdout, code, stderr)
		}
		text, err := os.ReadFile(file)
		must(t, err)
		if found := local.Find(text); found != nil {
			t.Errorf("%s holds %q, from the machine that recorded it", file, found)
		}
	}
}
