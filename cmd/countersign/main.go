// Countersign reviews changes to data contracts, as a GitHub App and from the
// command line.
package main

import (
	"os"

	"github.com/countersign/countersign/internal/cli"
)

func main() { os.Exit(cli.Main()) }
