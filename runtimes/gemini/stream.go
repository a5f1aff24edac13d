package gemini

import (
	"regexp"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
)

// describe names a tool by the start of its call's id, since a title describes the call.
func describe(request runtimes.Request, call *acpclient.Call) {
	call.Denied = call.Failed && strings.Contains(call.Output, "denied by policy")
	name, _, found := strings.Cut(call.ID, "__")
	if !found {
		return
	}
	call.Name = name
	if rest, ok := strings.CutPrefix(name, "mcp_"); ok {
		if full, ok := acpclient.MCPName(rest, request.MCPServers); ok {
			call.Name = full
		}
	}
}

var retry = regexp.MustCompile(`(?s)^\[Retry \d+/\d+\] .*Retrying in \d+s\.\.\.$|^_\[Stream interrupted\. .*\]_$`)

// aside picks out what Gemini CLI says in the model's voice.
func aside(text string) (runtimes.Notice, bool) {
	if retry.MatchString(text) {
		return agent.Retrying(strings.Trim(text, "_")), true
	}
	return runtimes.Notice{}, strings.HasPrefix(text, "[MODE_UPDATE] ")
}
