// Package sessionbus connects to the D-Bus session bus of a Linux desktop.
package sessionbus
