package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// startTime returns when a process started, in clock ticks since boot.
func startTime(pid int) int {
	s, _ := readStat(pid)
	return s.started
}

// table lists the processes that started no earlier than the leader. One belongs
// to the tree if it is in its session, or has lost its parent and has the mark.
func (t *tree) table() []entry {
	stats := map[int]stat{}
	dirs, _ := os.ReadDir("/proc")
	for _, dir := range dirs {
		if pid, err := strconv.Atoi(dir.Name()); err == nil {
			if s, ok := readStat(pid); ok && s.started >= t.started {
				stats[pid] = s
			}
		}
	}
	var table []entry
	for pid, s := range stats {
		_, hasParent := stats[s.parent]
		adopted := !hasParent && s.parent != os.Getpid()
		table = append(table, entry{pid, s.parent, s.session == t.leader || adopted && t.marks(pid)})
	}
	return table
}

func (t *tree) marks(pid int) bool {
	environ, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return bytes.Contains(environ, []byte(t.mark))
}

type stat struct{ parent, session, started int }

func readStat(pid int) (s stat, ok bool) {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The fields follow the program's name, which may hold anything.
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	if len(fields) < 20 {
		return s, false
	}
	s.parent, _ = strconv.Atoi(fields[1])
	s.session, _ = strconv.Atoi(fields[3])
	s.started, _ = strconv.Atoi(fields[19])
	return s, true
}
