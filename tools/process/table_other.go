//go:build unix && !linux

package process

import (
	"fmt"
	"os/exec"
	"strings"
)

// startTime is not known here.
func startTime(int) int { return 0 }

// table lists every process. One belongs to the tree if it is in its group.
func (t *tree) table() []entry {
	var table []entry
	out, _ := exec.Command("/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=").Output()
	for line := range strings.Lines(string(out)) {
		var pid, parent, group int
		if _, err := fmt.Sscan(line, &pid, &parent, &group); err == nil {
			table = append(table, entry{pid, parent, group == t.leader})
		}
	}
	return table
}
