//go:build production

// Bare is the least that a Wails app can be, for the window's benchmarks to compare with.
package main

import (
	"log"
	"testing/fstest"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
)

func main() {
	const html = `<!doctype html><html><head></head><body><h1 style="color: green; margin: 0">Bare</h1></body></html>`
	page := fstest.MapFS{"index.html": {Data: []byte(html)}}
	app := &options.App{Width: 1180, Height: 780, AssetServer: &assetserver.Options{Assets: page}}
	if err := wails.Run(app); err != nil {
		log.Fatal(err)
	}
}
