package probe

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"toolstep/session/faults"
)

func TestTheManualListsEveryFault(t *testing.T) {
	targets := map[faults.Target]string{
		faults.OnText: "argument text", faults.OnValues: "argument values", faults.OnCall: "the call",
		faults.OnConnection: "the connection", faults.OnResult: "the result",
	}
	table := "| Fault | On | What happens |\n|---|---|---|\n"
	for _, f := range faults.All() {
		table += fmt.Sprintf("| `%s` | %s | %s |\n", f.Kind, targets[f.On], f.Summary)
	}
	manual, err := os.ReadFile("../../docs/retries.md")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(strings.ReplaceAll(string(manual), "\r\n", "\n"), table+"\n") {
		t.Errorf("docs/retries.md is stale; its table of faults should be:\n%s", table)
	}
}
