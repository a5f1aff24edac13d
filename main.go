// Paddock runs coding agents behind one command, one window and one Go API.
package main

import (
	"os"

	"github.com/paddock-app/paddock/app"
)

func main() { os.Exit(app.Main()) }
