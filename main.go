// Command tracetui reads a Linux trace in the terminal, and tells what was slow and why.
package main

import (
	"os"

	"tracetui/ui"
)

// version is set by release builds.
var version string

func main() { os.Exit(ui.Main(version)) }
