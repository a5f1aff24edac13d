// Package guests holds the programs that run inside the sandbox. "make guests"
// builds them into dist, and a build with the tag "guests" embeds them. Without
// the tag they are empty.
//
//   - js is the prelude of QuickJS: it runs transforms, and JSONPath with json-p3.
//   - jinja is a Go program for wasip1, around gonja.
package guests
