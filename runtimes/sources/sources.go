// Package sources is the list of the agents whose own history Paddock reads. A source need
// not be a runtime: the reader of a tool that Paddock can't run lies in a folder below this one.
package sources

import (
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/aider"
	"github.com/paddock-app/paddock/runtimes/claude"
	"github.com/paddock-app/paddock/runtimes/codex"
	"github.com/paddock-app/paddock/runtimes/copilot"
	"github.com/paddock-app/paddock/runtimes/gemini"
	"github.com/paddock-app/paddock/runtimes/kilo"
	"github.com/paddock-app/paddock/runtimes/kimi"
	"github.com/paddock-app/paddock/runtimes/opencode"
	"github.com/paddock-app/paddock/runtimes/pi"
	"github.com/paddock-app/paddock/runtimes/qwen"
	"github.com/paddock-app/paddock/runtimes/sources/antigravity"
	"github.com/paddock-app/paddock/runtimes/sources/cline"
	"github.com/paddock-app/paddock/runtimes/sources/cursor"
	"github.com/paddock-app/paddock/runtimes/sources/goose"
	"github.com/paddock-app/paddock/runtimes/sources/grok"
	"github.com/paddock-app/paddock/runtimes/sources/kiro"
	"github.com/paddock-app/paddock/runtimes/sources/omp"
	"github.com/paddock-app/paddock/runtimes/sources/openclaw"
	"github.com/paddock-app/paddock/runtimes/sources/vibe"
	"github.com/paddock-app/paddock/runtimes/sources/vscode"
	"github.com/paddock-app/paddock/runtimes/sources/zed"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// All returns them in the order in which they are imported. aider comes last, since it
// looks in the folders where the others have worked.
func All() []transcript.Agent {
	return []transcript.Agent{
		ofRuntime(claude.New()),
		ofRuntime(codex.New()),
		ofRuntime(gemini.New()),
		ofRuntime(opencode.New()),
		mayLackTokens(ofRuntime(copilot.New())), // Older versions count them only when they exit.
		ofRuntime(qwen.New()),
		ofRuntime(kilo.New()),
		ofRuntime(kimi.New()),
		ofRuntime(pi.New()),
		vscode.New(),
		cursor.New(),
		cline.New(),
		cline.Roo(),
		antigravity.New(),
		kiro.New(),
		zed.New(),
		goose.New(),
		grok.New(),
		vibe.New(),
		openclaw.New(),
		omp.New(),
		ofRuntime(aider.New()),
	}
}

func ofRuntime(runtime runtimes.Runtime) transcript.Agent {
	descriptor := runtime.Describe()
	return transcript.Agent{ID: descriptor.ID, Name: descriptor.Name, Reader: transcript.Of(runtime)}
}

func mayLackTokens(agent transcript.Agent) transcript.Agent {
	agent.MayLackTokens = true
	return agent
}
