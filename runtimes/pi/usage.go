package pi

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

type settings struct{ DefaultProvider, DefaultModel, SessionDir string }

// sessionsIn returns the folder of the sessions, and the pattern of the folders below it.
func sessionsIn(setup runtimes.Setup) (dir, below string) {
	dir = proc.Getenv(setup.Environ, "PI_CODING_AGENT_SESSION_DIR")
	if dir == "" {
		dir = jsonc.As[settings](agentcli.ReadText(filepath.Join(configDir(setup), "settings.json"), 1<<20)).SessionDir
	}
	switch rest, inHome := strings.CutPrefix(dir, "~/"); {
	case dir == "":
		return filepath.Join(configDir(setup), "sessions"), "*/"
	case inHome:
		return filepath.Join(proc.Home(setup.Environ), rest), ""
	case filepath.IsAbs(dir):
		return dir, ""
	default:
		return filepath.Join(setup.Dir, dir), ""
	}
}

func sessionFiles(setup runtimes.Setup, id string) []string {
	dir, below := sessionsIn(setup)
	return agentcli.Glob(dir, below+"*_"+filepath.Base(id)+".jsonl")
}

// sessionDir returns the folder in which a session began, and in which it would go on working.
func sessionDir(setup runtimes.Setup, id string) string {
	return agentcli.FirstLineDir(sessionFiles(setup, id))
}

// A reply is the model's answer to one request.
type reply struct {
	Role, Provider, Model, StopReason, ErrorMessage string
	Usage                                           struct {
		Input, Output, CacheRead, CacheWrite int64
		Cost                                 struct{ Total float64 }
	}
}

// watch returns the function that reads the run's replies. pi has saved them by the time that it answers.
func watch(ctx context.Context, session acpclient.Session) (finish func(error) error) {
	log := agentcli.NewTail(func() []string { return sessionFiles(session.Turn.Setup, session.ID) })
	return func(failure error) error {
		var last reply
		log.Read(func(_ string, line []byte) {
			if r := agentcli.As[struct{ Message reply }](line).Message; r.Role == "assistant" {
				last = r
				r.emit(session.Turn)
			}
		})
		if last.StopReason == "error" && ctx.Err() == nil {
			return last.failure()
		}
		return failure
	}
}

func (r reply) emit(turn *runtimes.Turn) {
	u := r.Usage
	usage := runtimes.Usage{
		Model: r.Provider + "/" + r.Model, InputTokens: u.Input, OutputTokens: u.Output,
		CacheReadTokens: u.CacheRead, CacheWriteTokens: u.CacheWrite,
	}
	if u.Cost.Total > 0 { // pi also gives 0 for a model whose price it doesn't know.
		usage.CostUSD, usage.CostSource = &u.Cost.Total, runtimes.CostReported
	}
	if usage.Tokens() > 0 {
		turn.Emit(usage)
	}
}

// failure reads a message such as `401: {"message": "Bad key"}`.
func (r reply) failure() *runtimes.Error {
	start, body, _ := strings.Cut(r.ErrorMessage, " ")
	status, _ := strconv.Atoi(strings.TrimSuffix(start, ":"))
	said := agentcli.As[struct {
		Message string
		Error   struct{ Message string }
	}]([]byte(body))
	message := cmp.Or(said.Error.Message, said.Message, r.ErrorMessage, "pi gave no reason.")
	return acpclient.Failure(agent, status, message)
}
