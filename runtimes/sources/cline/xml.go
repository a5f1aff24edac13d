package cline

import (
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
)

// Before models had tools of their own, they wrote a call as tags in their answer. It is no
// valid XML, since nothing in it is escaped.
var (
	callStart = lazyregexp.New(`(?m)^<([a-z]+(?:_[a-z]+)+)>\s*<[a-z_]+>`)
	argument  = lazyregexp.New(`<([a-z_]+)>`)
)

// cutCall returns the text before the first call in an answer, and that call. Only the first is ever made.
func cutCall(answer string) (text, tool string, args map[string]string) {
	found := callStart().FindStringSubmatchIndex(answer)
	if found == nil {
		return answer, "", nil
	}
	tool = answer[found[2]:found[3]]
	rest, closed := reading.Between(answer[found[0]:], tool)
	if !closed {
		return answer, "", nil
	}
	args = map[string]string{}
	for {
		tag := argument().FindStringSubmatch(rest)
		if tag == nil {
			return answer[:found[0]], tool, args
		}
		_, rest, _ = strings.Cut(rest, tag[0])
		end := "</" + tag[1] + ">"
		at := strings.Index(rest, end)
		if tag[1] == "content" || tag[1] == "diff" { // A file may hold the same tag.
			at = strings.LastIndex(rest, end)
		}
		if at >= 0 {
			args[tag[1]], rest = strings.Trim(rest[:at], "\r\n"), rest[at+len(end):]
		}
	}
}
