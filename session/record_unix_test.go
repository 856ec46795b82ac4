//go:build unix

package session_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"toolstep/session"
	"toolstep/session/internal/rig"
	"toolstep/transcripts/wire"
)

// unwritable records in a pipe, and returns the way to make every write to it fail.
func unwritable(t *testing.T, r *rig.Rig) (fail func()) {
	path := filepath.Join(t.TempDir(), "pipe")
	r.Do(syscall.Mkfifo(path, 0o600))
	reader := rig.Must(os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0))
	r.Do(r.Record(path, true))
	return func() { reader.Close() }
}

func TestWithNobodyThereAnUnwrittenRoundIsNotDelivered(t *testing.T) {
	rig.Each(t, func(t *testing.T, d rig.Dialect) {
		r := rig.New(t, d, headless)
		fail := unwritable(t, r)
		sent := d.Reply("Hello")
		r.Provider.Will(func(w http.ResponseWriter, req *http.Request, asked *wire.Request) {
			fail()
			rig.Sends(sent)(w, req, asked)
		})
		reply, err := r.Ask(t.Context(), d.Request("Warm?"))
		rig.Equal(t, err != nil, d.Stream)
		if err == nil {
			rig.Equal(t, reply.Status, http.StatusInsufficientStorage)
		}
		rig.Equal(t, reply != nil && strings.Contains(reply.Body, sent.Body), false)
		rig.Equal(t, r.Told(session.Warning, "not being saved"), true)

		_, err = r.Start().Wait()
		rig.Refused(t, err, "not being saved")
		rig.Refused(t, r.Close(), "not being saved")
	})
}

func TestAPersonCanSaveAnUnwrittenRoundElsewhere(t *testing.T) {
	r := rig.New(t, rig.Chat, rig.Running)
	unwritable(t, r)()
	app := r.App("Warm?")
	rig.Contains(t, r.AtReply(1).Why, "could not be saved")
	rig.Refused(t, r.Status().FileErr, "not being saved")
	r.Do(r.Record(filepath.Join(t.TempDir(), "other.jsonl"), false))
	r.Continue()
	app.Text()
	rig.Equal(t, r.Close(), nil)
	rig.Equal(t, len(r.Saved().Rounds), 2)
}
