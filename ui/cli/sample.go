package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"toolstep/session/loop"
	"toolstep/session/proxy"
	"toolstep/session/sample"
	"toolstep/transcripts"
	"toolstep/ui/report"
)

type sampleFlags struct {
	endpoint     endpointFlags
	round, count int
	json         bool
}

func sampleCommand() *cobra.Command {
	var f sampleFlags
	cmd := &cobra.Command{
		Use:   "sample FILE",
		Short: "Ask one round again many times, and tally what the model does",
		Long: `Send one round's request COUNT times, and tally the replies. No tool is run. The requests go
to the endpoint that the flags or the environment name, never to one that FILE names.
Ctrl+C stops early, with the tally so far. The exit code is 0 whatever the tally.`,
		Example: `  toolstep sample last --round 1 -n 20
  toolstep sample request.json -n 50 --base-url http://localhost:11434/v1 --model qwen3`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	cmd.Flags().IntVar(&f.round, "round", 1, "the round's number, `N`")
	cmd.Flags().IntVarP(&f.count, "count", "n", 10, "how many requests to make, as `COUNT`")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the tally as JSON")
	f.endpoint.declareAgent(cmd, "for its endpoint and its model")
	f.endpoint.declare(cmd)
	return cmd
}

func (f *sampleFlags) run(cmd *cobra.Command, name string) error {
	t, err := openFile(cmd, name)
	switch {
	case err != nil:
		return err
	case f.count < 1:
		return errors.New("-n must be 1 or more")
	case f.round < 1 || f.round > len(t.Rounds):
		return fmt.Errorf("%s has %s, so --round cannot be %d", name, report.Count(len(t.Rounds), "round"), f.round)
	case t.Rounds[f.round-1].Request == nil:
		return fmt.Errorf("%s holds no request for round %d", name, f.round)
	}
	var mask transcripts.Mask
	endpoint, request, err := f.endpoint.aim(t.Rounds[f.round-1].Request, &mask)
	if err != nil {
		return err
	}
	complain(cmd.ErrOrStderr(), fmt.Sprintf("making %s to %s at %s, %d at a time",
		report.Count(f.count, "request"), request.Model, mask.URL(endpoint.BaseURL), min(f.count, sample.AtOnce)))
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	tally := sample.Run(ctx, loop.NewClient(endpoint, proxy.Transport()).Send, request, f.count, func(sample.Tally) {})
	for i := range tally.Outcomes {
		tally.Outcomes[i].Label = mask.Hide(tally.Outcomes[i].Label)
	}
	if f.json {
		return report.JSON(cmd.OutOrStdout(), tally)
	}
	return report.Tally(cmd.OutOrStdout(), tally)
}
