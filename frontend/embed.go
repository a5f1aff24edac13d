//go:build production || dev || bindings

// Package frontend embeds the window's pages, as "make desktop" builds them. It
// is not a library.
package frontend

import "embed"

// Assets holds the built pages.
//
//go:embed all:dist
var Assets embed.FS
