package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/test/internal/machine"
)

const aiderBanner = "\nAider v0.86.1\nMain model: gpt-4o with diff edit format\nWeak model: gpt-4o-mini\nGit repo: none\nRepo-map: disabled\n\n"

// standInForAider prints what aider's source says that it prints.
func standInForAider(args []string) {
	value := func(flag string) string { return args[slices.Index(args, flag)+1] }
	prompt, _ := os.ReadFile(value("--message-file"))
	name, answer, first := cueOf(value("--chat-history-file"), string(prompt))
	fmt.Print(aiderBanner)
	switch name {
	case "status":
		fmt.Printf("litellm.%sError: OpenAIException - refused\n\n", map[string]string{"400": "BadRequest", "401": "Authentication"}[answer])
		return
	case "slow":
		time.Sleep(time.Hour)
	case "think":
		answer = "--------------\n► **THINKING**\n\nLet me think.\n\n------------\n► **ANSWER**\n\nThe answer is 42."
	case "recall":
		answer = first
	}
	fmt.Print(answer, "\n\nTokens: 2.3k sent, 45 received. Cost: $0.01 message, $0.01 session.\n")
}

func aiderBench(t *testing.T) bench {
	b := bench{t, machine.Bare(t), driver{"aider", "aider", nil}}
	b.git("init", "-q", b.Dir)
	b.Program(t, "aider", "exec "+self()+` aider "$@"`)
	return b
}

var (
	editing   = runtimes.Options{PermissionMode: runtimes.ModeAcceptEdits}
	bypassing = runtimes.Options{PermissionMode: runtimes.ModeBypass}
)

// prints replaces the stand-in with one that has fixed output.
func (b bench) prints(output string) {
	b.Files(b, map[string]string{"output": output})
	b.Program(b, "aider", `echo "$@" > ~/argv; cp "$2" ~/message; cat ~/output`)
}

func TestAiderReportsEditsAndUsageAndKeepsOutOfTheProject(t *testing.T) {
	b := aiderBench(t)
	b.Files(t, map[string]string{"project/a.py": ""})
	b.prints(aiderBanner + "\na.py\nlitellm.RateLimitError: slow down\nRetrying in 0.2 seconds...\nCatch litellm.APIError: like so.\r\n\n" +
		"Tokens: 12k sent, 1.5k cache write, 8.0k cache hit, 45 received.\nCost: $0.02 message, $0.05 session.\nApplied edit to a.py\n")
	events, result := b.run(bypassing, "/run numbat")
	require.Equal(t, "Catch litellm.APIError: like so.", result.Output)
	require.Equal(t, []string{filepath.Join(b.Dir, "a.py")}, result.FilesChanged)
	require.Equal(t, []string{runtimes.NoticeRetrying}, noticeCodes(events))
	require.Equal(t, []runtimes.Usage{{
		InputTokens: 2500, CacheWriteTokens: 1500, CacheReadTokens: 8000, CacheTokens: 9500, OutputTokens: 45,
		CostUSD: new(0.02), CostSource: runtimes.CostReported, Model: "gpt-4o",
	}}, runtimetest.Bodies[runtimes.Usage](events))

	require.Equal(t, "\u200b/run numbat", b.read("message"))
	require.NotContains(t, b.read("argv"), "numbat")
	kept, _ := filepath.Glob(filepath.Join(b.Home, ".local/share/paddock/aider/*"))
	require.Len(t, kept, 1)
	require.Contains(t, b.read("argv"), "--chat-history-file "+kept[0])
}

func TestAiderFailsThoughItExitsWithZero(t *testing.T) {
	b := aiderBench(t)
	for output, code := range map[string]runtimes.ErrorCode{
		"No LLM model was specified and no API keys were provided.\n":                       runtimes.CodeAuth,
		aiderBanner + "litellm.RateLimitError: slow down\n":                                 runtimes.CodeRateLimit,
		aiderBanner + "Half\n\nTokens: 9 sent, 9 received.\nModel x has hit a token limit!": runtimes.CodeTurnFailed,
		aiderBanner + "Empty response received from LLM.\n\nTokens: 9 sent, 0 received.\n":  runtimes.CodeTurnFailed,
		aiderBanner: runtimes.CodeProcessError,
	} {
		b.prints(output)
		_, result := b.try(b.open(bypassing), runtimes.Input{Text: "hello"})
		require.False(t, result.Success, output)
		require.Equal(t, code, result.Error.Code, output)
	}
}

func TestAiderRefusesWhatItCannotHonour(t *testing.T) {
	b := aiderBench(t)
	b.refuses(runtimes.Options{}, "plan or bypass")
	b.refuses(runtimes.Options{PermissionMode: runtimes.ModeBypass, Dir: b.Home}, "outside a git repository")
	require.NotContains(t, b.open(bypassing).Capabilities().PermissionModes, runtimes.ModeAcceptEdits)
	b.refuses(runtimes.Options{PermissionMode: runtimes.ModeBypass, ExtraDirs: []string{b.Home}}, "extra folders")
	b.refuses(runtimes.Options{PermissionMode: runtimes.ModeBypass, NativeID: "../x"}, "no aider session")
	b.Files(t, map[string]string{"project/.aider.conf.yml": "test-cmd: make"})
	b.refuses(bypassing, ".aider.conf.yml")
	b.run(runtimes.Options{PermissionMode: runtimes.ModeBypass, Trusted: true}, "hello")
}

func TestAiderOnlyAnswersInPlanMode(t *testing.T) {
	b := aiderBench(t)
	b.prints(aiderBanner + "Yes.\n\nTokens: 9 sent, 9 received.\n")
	b.config = runtimes.Config{"extra_args": []string{"--chat-mode=whole"}}
	b.run(runtimes.Options{PermissionMode: runtimes.ModePlan, Dir: b.Home}, "hello")
	require.Contains(t, b.read("argv"), "--no-git ")
	require.True(t, strings.HasSuffix(b.read("argv"), "--chat-mode=ask --dry-run\n"))
}

// aider asks git for the author, and whether it ignores a file that the model would write.
func TestAiderFindsAnAuthorAndNoFileThatItHasNotSeen(t *testing.T) {
	b := aiderBench(t)
	b.Files(t, map[string]string{
		"project/tracked.py": "", "project/named.py": "", "project/notes [1].txt": "", "project/new/secret.py": "",
		".gitconfig": "[user]\nname = Mine\n",
		"output":     aiderBanner + "Yes.\n\nTokens: 9 sent, 9 received.\n",
	})
	b.git("-C", b.Dir, "add", "tracked.py")
	config := b.read("project/.git/config")
	b.Program(t, "aider", `echo "$@" > ~/argv; cat ~/output
		{ git config --get user.name; git config --get user.email; } > ~/author
		git check-ignore tracked.py named.py 'notes [1].txt' new/secret.py new/other.py > ~/ignored
		echo "#### $ANTHROPIC_API_KEY" >> "$6"; echo "> Applied edit to new/secret.py  " >> "$6"`)
	session := b.open(bypassing)
	b.try(session, runtimes.Input{Text: "Fix `named.py`."})
	require.Equal(t, "Mine\naider@localhost\n", b.read("author"))
	require.Equal(t, "notes [1].txt\nnew/secret.py\n", b.read("ignored"))
	require.Contains(t, b.read("argv"), "--file="+filepath.Join(b.Dir, "named.py"))

	b.try(session, runtimes.Input{Text: "Go on."})
	require.Equal(t, "named.py\nnotes [1].txt\n", b.read("ignored"), "it sees what it has edited")
	require.Equal(t, config, b.read("project/.git/config"))
	chat := b.read(".local/share/paddock/aider/" + session.NativeID() + ".md")
	require.Contains(t, chat, "#### [redacted]")
	require.NotContains(t, chat, machine.Key)
}

func TestAiderLeavesNoChatThatNoSessionNames(t *testing.T) {
	b := aiderBench(t)
	b.prints("")
	_, result := b.try(b.open(bypassing), runtimes.Input{Text: "hello"})
	require.Len(t, result.Unread, 1)
	left, _ := os.ReadDir(filepath.Join(b.Home, ".local/share/paddock/aider"))
	require.Empty(t, left)
}
