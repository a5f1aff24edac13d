// Package instance keeps a data folder to one window. A claim ends with its
// process, so a crash leaves nothing to clean up.
package instance

import "errors"

// ErrRunning means that another process has the claim, and has been told of this launch.
var ErrRunning = errors.New("the window is open already")
