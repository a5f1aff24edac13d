package conformance

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestABlockedOrEmptyGeminiAnswerFails(t *testing.T) {
	each(t, []driver{geminiCLI}, func(b bench) {
		blocks := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = w.Write([]byte(`data: {"candidates":[{"index":0,"finishReason":"SAFETY"}]}` + "\n\n"))
		}))
		defer blocks.Close()
		for _, address := range []string{blocks.URL, b.Model.URL} {
			session := b.open(runtimes.Options{Env: runtimes.Env{"GOOGLE_GEMINI_BASE_URL": &address}})
			_, result := b.try(session, runtimes.Input{Text: "[[say ]]"})
			require.Equal(b, runtimes.StatusFailed, result.Status)
			require.Contains(b, result.Error.Message, "gave no answer")
		}
	})
}

const connectionLost = "The connection to the model's provider was lost before the answer was complete."

func TestADroppedStreamIsNamedWithAFix(t *testing.T) {
	each(t, append(slices.Clone(allDrivers), geminiCLI), func(b bench) {
		b.Files(b, map[string]string{".codex/config.toml": strings.Replace(b.CodexConfig(), "retries = 3", "retries = 1", 1)})
		env := runtimes.Env{"CLAUDE_CODE_MAX_RETRIES": new("0"), "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": new("1")}
		events, result := b.try(b.open(runtimes.Options{Env: env}), runtimes.Input{Text: "[[drop]]"})
		require.Equal(b, connectionLost, result.Error.Message)
		require.Contains(b, result.Error.Fix, "send the message again")
		for _, notice := range runtimetest.Bodies[runtimes.Notice](events) {
			require.NotRegexp(b, "terminated|decoding", notice.Message)
		}
	})
}

// opencode retries for over a minute, so this stops at its first notice.
func TestOpencodeNamesADroppedStream(t *testing.T) {
	each(t, []driver{opencodeCLI}, func(b bench) {
		run, err := b.open(runtimes.Options{}).Run(b.Context(), runtimes.Input{Text: "[[drop]]"})
		require.NoError(b, err)
		said := ""
		for event := range run.Events() {
			if notice, ok := event.Body.(runtimes.Notice); ok && notice.Code == runtimes.NoticeRetrying {
				said = notice.Message
				run.Cancel()
			}
		}
		require.Contains(b, said, "The connection to the provider was lost, so opencode is retrying", run.Wait().Errors)
	})
}

func TestClaudesErrorIsNotTheModelsAnswer(t *testing.T) {
	p := play(t, "claude", runtimes.Options{},
		`{"type":"result","subtype":"success","is_error":true,"result":"Here is my plan.","errors":["Bash did not run."]}`+claudeIdle)
	require.Equal(t, "Bash did not run.", p.Error.Message)
}

func TestARunSaysWhenAKeyOverridesASubscription(t *testing.T) {
	each(t, []driver{claudeCode, codexServer, geminiCLI}, func(b bench) {
		b.Files(b, map[string]string{
			".codex/config.toml":   strings.Replace(b.CodexConfig(), `env_key = "SCRIPTED_API_KEY"`, "requires_openai_auth = true", 1),
			machine.GeminiSettings: `{"model":{"name":"gemini-2.5-pro"},"privacy":{"usageStatisticsEnabled":false}}`,
		})
		opts := runtimes.Options{Env: runtimes.Env{"CODEX_API_KEY": new("fake-codex-key")}}
		events, _ := b.run(opts, "hello")
		require.Empty(b, noticeCodes(events))

		b.Files(b, map[string]string{
			".claude/.credentials.json": `{"claudeAiOauth":{"accessToken":"made-up"}}`,
			".codex/auth.json":          `{"tokens":{"refresh_token":"made-up"}}`,
			".gemini/oauth_creds.json":  `{}`,
		})
		b.Env = append(b.Env, "GOOGLE_CLOUD_PROJECT=licensed") // A personal Google login pays for nothing.
		events, _ = b.run(opts, "hello")
		require.Equal(b, []string{"subscription_overridden"}, noticeCodes(events))
		variable := map[string]string{"claude": "ANTHROPIC", "codex": "CODEX", "gemini": "GEMINI"}[b.id] + "_API_KEY"
		require.Contains(b, runtimetest.Bodies[runtimes.Notice](events)[0].Message, variable)
	})
}

func TestNoBudgetIsTakenThatWouldLimitNothing(t *testing.T) {
	for _, d := range []driver{geminiCLI, codexExec} {
		b := bench{t, machine.Bare(t), d}
		require.False(t, b.open(runtimes.Options{}).Capabilities().CostBudget, d.name)
	}
}

func TestASessionGoesOnInAnotherFolder(t *testing.T) {
	each(t, acpDrivers, func(b bench) {
		_, first := b.run(runtimes.Options{}, "[[say kumquat]]")
		b.Files(b, map[string]string{"elsewhere/file": ""})
		opts := runtimes.Options{
			NativeID: first.Structured["native_session_id"].(string), Dir: filepath.Join(b.Home, "elsewhere"), OnPermission: allow,
		}
		_, refused := b.try(b.open(opts), runtimes.Input{Text: "hello"})
		require.Contains(b, refused.Error.Message, "only in "+b.Dir, "there is nothing to go on from")

		opts.History = []runtimes.Message{{Role: runtimes.RoleUser, Text: "Mind the kumquat."}}
		events, moved := b.run(opts, "[[sh touch made]]")
		require.FileExists(b, filepath.Join(opts.Dir, "made"))
		b.requireSent("Mind the kumquat.")
		require.Equal(b, []string{"folder_changed"}, noticeCodes(events))
		require.NotEqual(b, opts.NativeID, moved.Structured["native_session_id"])
	})
}
