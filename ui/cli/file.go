package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"toolstep/transcripts"
	"toolstep/transcripts/convert"
	"toolstep/ui/report"
)

const aboutFiles = `FILE is a transcript, a HAR file, a test cassette, a request or reply body, a captured
stream, a list of messages or a training file. "-" is standard input, and "last" is the
newest saved transcript.`

// openFile reads any file that toolstep can, and prints its warnings.
func openFile(cmd *cobra.Command, name string) (*transcripts.Transcript, error) {
	t, err := convert.Open(name, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	for _, warning := range t.Warnings {
		complain(cmd.ErrOrStderr(), "warning: "+warning)
	}
	return t, nil
}

// chosenRounds returns the round that --round names, or else all of them.
func chosenRounds(cmd *cobra.Command, t *transcripts.Transcript, n int) ([]*transcripts.Round, error) {
	if !cmd.Flags().Changed("round") {
		return t.Rounds, nil
	}
	if n < 1 || n > len(t.Rounds) {
		return nil, fmt.Errorf("there is no round %d: the file has %s, counted from 1", n, report.Count(len(t.Rounds), "round"))
	}
	return t.Rounds[n-1 : n], nil
}
