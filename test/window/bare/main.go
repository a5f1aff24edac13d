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
	page := fstest.MapFS{"index.html": {Data: []byte(`<!doctype html><html><head></head><body><h1 style="color: green; margin: 0">Bare</h1></body></html>`)}}
	if err := wails.Run(&options.App{Width: 1180, Height: 780, AssetServer: &assetserver.Options{Assets: page}}); err != nil {
		log.Fatal(err)
	}
}
