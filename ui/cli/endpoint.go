package cli

import (
	"os"

	"github.com/spf13/cobra"

	"toolstep/session/agent"
	"toolstep/transcripts"
)

// endpointFlags name an endpoint and tools, over what an agent file says.
type endpointFlags struct {
	agent.Overrides
	path string // of the agent file
}

func (f *endpointFlags) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.Model, "model", "", "the model's `NAME`")
	flags.StringVar(&f.BaseURL, "base-url", "", "the endpoint's `URL`, such as http://localhost:11434/v1")
	flags.StringVar(&f.API, "api", "", "the endpoint's `API`: chat, responses or anthropic")
	flags.StringVar(&f.APIKeyEnv, "api-key-env", "", "the `NAME` of the environment variable that holds the endpoint's key")
	completeFlag(cmd, "api", []string{"chat", "responses", "anthropic"})
}

func (f *endpointFlags) declareTools(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.ToolsFile, "tools", "", "a `FILE` that lists more tools")
	cmd.Flags().StringArrayVar(&f.MCP, "mcp", nil, "take tools from an MCP server: its `COMMAND_OR_URL`")
}

func (f *endpointFlags) declareAgent(cmd *cobra.Command, use string) {
	cmd.Flags().StringVar(&f.path, "agent", "", "an agent `FILE`, "+use)
}

// named reports whether the user has named anything to send requests to.
func (f *endpointFlags) named() bool {
	return f.path+f.BaseURL+f.API+f.APIKeyEnv+f.Model != ""
}

// connect settles an agent's endpoint, and has mask hide its credentials.
func connect(a *agent.Agent, mask *transcripts.Mask) (agent.Endpoint, error) {
	endpoint, err := a.Endpoint(os.Getenv)
	for _, secret := range endpoint.Secrets {
		mask.Add(secret)
	}
	return endpoint, err
}
