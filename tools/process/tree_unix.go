//go:build unix

package process

import (
	"context"
	"crypto/rand"
	"os/exec"
	"syscall"
)

// Shell returns a Command that runs line through the system's shell.
func Shell(ctx context.Context, line string) *Cmd {
	return Command(ctx, "/bin/sh", "-c", line)
}

// A tree is a session of its own. That makes it one process group, and leaves
// it no terminal to draw on or be stopped by.
type tree struct {
	leader  int
	started int    // by startTime
	mark    string // an environment entry that every descendant inherits
}

func startTree(cmd *exec.Cmd) (*tree, error) {
	// The name is unique, so that a tree within a tree carries both marks.
	mark := "TOOLSTEP_TREE_" + rand.Text() + "=1"
	env := cmd.Env
	defer func() { cmd.Env = env }()
	cmd.Env = append(cmd.Environ(), mark)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &tree{leader: cmd.Process.Pid, started: startTime(cmd.Process.Pid), mark: mark}, nil
}

// maxSweeps bounds the search for processes that multiply as they are stopped.
const maxSweeps = 100

// kill stops every member before it kills any, and looks again until it finds
// no new one: a running process could start another after it was listed. Errors
// mean that a process has already gone.
func (t *tree) kill() {
	_ = syscall.Kill(-t.leader, syscall.SIGSTOP)
	stopped := map[int]bool{}
	for range maxSweeps {
		known := len(stopped)
		for _, pid := range t.members() {
			_ = syscall.Kill(pid, syscall.SIGSTOP)
			stopped[pid] = true
		}
		if len(stopped) == known {
			break
		}
	}
	_ = syscall.Kill(-t.leader, syscall.SIGKILL)
	for pid := range stopped {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

// An entry is a row of the system's process table.
type entry struct {
	pid, parent int
	member      bool // known to belong to the tree, whoever its parent is
}

// members returns the tree's processes, with those that have left its group.
func (t *tree) members() []int {
	var members []int
	children := map[int][]int{}
	for _, e := range t.table() {
		if e.member {
			members = append(members, e.pid)
		} else {
			children[e.parent] = append(children[e.parent], e.pid)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i]]...)
	}
	return members
}
