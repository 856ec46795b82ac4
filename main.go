// Toolstep is a terminal debugger for tool-calling conversations.
package main

import (
	"os"

	"toolstep/ui/cli"
)

func main() {
	os.Exit(cli.Main())
}
