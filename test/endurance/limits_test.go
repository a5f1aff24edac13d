//go:build linux

package endurance

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// The shell's functions: "paddock" may have 1.5 GB, "fill N C" prints N times the byte C,
// and "huge FILE START" makes a file of 20 GB that takes no room. "hugeText FILE" makes one that
// starts with 20 MiB of text.
const capped = `paddock() { (ulimit -d 1500000; exec "$0" "$@"); }
fill() { head -c "$1" /dev/zero | tr '\0' "$2"; }
huge() { printf "$2" > "$1"; truncate -s 20G "$1"; }
hugeText() { yes | head -c $((20*MiB)) > "$1"; truncate -s 20G "$1"; }
MiB=1048576
`

// A limit is a script, and a pattern for its exit status and what it prints.
type limit struct{ script, want string }

func checkLimits(t *testing.T, m *machine.Machine, limits []limit) {
	for _, l := range limits {
		out, _ := m.Command("bash", "-c", capped+"said=$( ("+l.script+") 2>&1); echo \"$? $said\"", machine.Paddock).Output()
		assert.Regexp(t, "(?s)"+l.want, string(out[:min(len(out), 2000)]), l.script)
	}
}

func TestEachLimitHoldsJustUnderAndFarOver(t *testing.T) {
	built.ReleaseOnly(t)
	t.Parallel()
	built.Worker(t)
	m := machine.Bare(t)
	m.StartKeyring(t)
	m.Run(t, "agents", "add", "model", "--template", "ollama", "--model", "scripted", "--config", `{"base_url":"`+m.Model.URL+`/v1"}`)
	m.Files(t, map[string]string{"project/t.js": `const run = (state) => ({ text: "x".repeat(state.n ?? 1) })`})
	const png = `'\211PNG\r\n\032\n'`
	checkLimits(t, m, []limit{
		{`fill $((4*MiB)) x | paddock run model`, "^0 "},
		{`yes | paddock run model`, "^2 .*4 MiB"},
		{`{ printf ` + png + `; fill $((20*MiB-8)) x; } > a.png; paddock run model Hi --image a.png`, "^0 "},
		{`huge a.png ` + png + `; paddock run model Hi --image a.png`, "^2 .*20 MiB"},
		{`{ printf '{"runtime_id": "bash"}'; fill $((32*MiB-22)) ' '; } > a.json; paddock run a.json true`, "^0 "},
		{`ln -sf /dev/stdin endless.json; yes | paddock run endless.json true`, "^2 .*32 MiB"},
		{`paddock run bash --task <(yes)`, "^2 .*32 MiB"},
		{`{ printf '{"prompt_xml": "true", "context": {"a": '; fill 197 [; fill 197 ]; echo }}; } > a.json; paddock run bash --task a.json`, "^0 "},
		{`{ echo -n 'context: '; fill $((30*MiB)) [; } > a.yaml; paddock run bash --task a.yaml`, "^2 .*(deep|depth)"},
		{`fill 65536 x | paddock keys set LONG`, "^0 "},
		{`yes | paddock keys set LONG`, "^2 .*64 KiB"},
		{`paddock keys import <(yes A=b)`, "^2 .*MiB"},
		{`huge api.json {; paddock apis add a api.json`, "^2 .*MiB"},
		{`huge a.wasm '\0asm'; echo {} | paddock transform a.wasm`, "^2 .*64 MiB"},
		{`yes | paddock transform t.js`, "^2 .*MiB"},
		{`echo "{\"n\": $((32*MiB-100))}" | paddock transform t.js --timeout 1m | wc -c`, "^0 .*3355\\d{4}"},
		{`echo "{\"n\": $((100*MiB))}" | paddock transform t.js --timeout 1m --memory 1024`, "^1 .*32 MiB"},
		{`paddock run bash "yes | head -c $((16*MiB))" | wc -c`, "^0 16777216"},
		{`paddock run bash "yes | head -c 2000000000" | wc -c`, "^0 .*1677\\d{4}"},
		{`mkdir -p ~/.claude/projects/p; huge ~/.claude/projects/p/s.jsonl {; truncate -s 2G ~/.claude/projects/p/s.jsonl; paddock history sync`, "^0 "},
	})
}

func TestTheLimitsOfRulesSnapshotsAndWorktreesHold(t *testing.T) {
	built.ReleaseOnly(t)
	t.Parallel()
	m := machine.Bare(t)
	m.Commit(t, map[string]string{"project/a.txt": "a\n", "project/.gitignore": "*.log\n"})
	const inWorktree = `paddock run bash true --worktree big; cd ~/.local/share/paddock/worktrees/*/big; `
	const outAndBack = `; tree=$PWD; cd ~/project; paddock worktrees rm big --yes >&- && paddock worktrees restore big >&- && `
	checkLimits(t, m, []limit{
		{`paddock agents add under --runtime claude --yes --allow-tool "Bash(echo $(fill 4085 x))" >/dev/null 2>&1`, "^0 "},
		{`set -o pipefail; paddock agents add over --runtime claude --yes --allow-tool "Bash(echo $(fill 100000 x))" 2>&1 | tail -c 500`, "^2 .*4096"},
		{`paddock run bash true --worktree $(fill 64 x)`, "^0 "},
		{`paddock run bash true --worktree $(fill 100000 x)`, "^2 .*64 bytes"},
		{`yes some/file.env | head -c $MiB >.worktreeinclude; paddock run bash true --worktree under`, "^0 "},
		{`hugeText .worktreeinclude; paddock run bash true --worktree over; said=$?; rm .worktreeinclude; exit $said`, "^2 .*1 MiB"},
		{inWorktree + `fill $((32*MiB)) x >under; huge over x` + outAndBack + `wc -c $tree/under $tree/over && rm $tree/*er`, "^0 .*33554432 .*21474836480 "},
		{inWorktree + `yes '**/*a*a*a*a*a*a*a*a*a*a*a*a*b' | head -100 >.gitignore; touch $(fill 200 a)` + outAndBack + `ls $tree`, "^0 .*aaaa"},
		{`yes 'a line of an ordinary length' | head -c $((8*MiB)) >long.txt; paddock blame long.txt:5`, "^0 "},
		{`hugeText long.txt; paddock blame long.txt; said=$?; rm long.txt; exit $said`, "^2 .*8 MiB"},
		{`paddock compare bash,bash true --retries 0 --check 'yes | head -c 2000000000; false' | wc -c`, `^0 .*\b\d{1,5}\n$`},
		{`huge backup.db 'no database'; timeout 20 "$0" history restore backup.db; said=$?; rm backup.db; exit $said`, "^2 .*not a Paddock backup"},
	})
}

func TestTheLimitsOfComparisonsAndDigestsHold(t *testing.T) {
	built.ReleaseOnly(t)
	t.Parallel()
	m := machine.Bare(t)
	m.Commit(t, map[string]string{"project/a.txt": "a\n"})
	m.Run(t, "agents", "add", "model", "--template", "ollama", "--model", "scripted", "--config", `{"base_url":"`+m.Model.URL+`/v1"}`)
	const long = `id=$(fill $((4*MiB)) x | paddock run model --output json | grep -o '"session_id": "[^"]*' | cut -d'"' -f4); `
	checkLimits(t, m, []limit{
		{`paddock compare $(yes bash | head -8 | paste -sd,) true --check true | grep -c passed`, "^0 .*\n8\n$"},
		{`paddock compare $(yes bash | head -20000 | paste -sd,) true`, "^2 .*1 to 8"},
		{`paddock compare bash true --check true --retries 10`, "^0 "},
		{`paddock compare bash true --check true --retries 1000000`, "^2 .*0 to 10"},
		{`paddock compare bash true --check 'sleep 600' --check-timeout 1s --retries 0`, "^1 .*ran out of time"},
		{long + `size=$(paddock history digest $id | wc -c); test $size -gt 1000 -a $size -le $((24*1024+1))`, "^0 "},
		{long + `paddock run model --from $id --digest <(fill $((4*MiB-200)) x)`, "^0 "},
		{long + `paddock run model --from $id --digest <(yes)`, "^2 .*4 MiB"},
		{long + `paddock run model --from $id --digest <(echo)`, "^2 .*is empty"},
	})
}

func TestTheLimitsOfTranscriptsHold(t *testing.T) {
	built.ReleaseOnly(t)
	t.Parallel()
	built.Worker(t)
	m := machine.Bare(t)
	m.Env = append(m.Env, "RECORDINGS="+filepath.Join(machine.Checkout(), "runtimes", "sources", "testdata"))
	m.Files(t, map[string]string{
		"project/own.js": `export const run = ({ text }) => ({ messages: [{ role: "user", text: "It has " + text.length }] })`,
	})
	const chats = `mkdir -p ~/.config/Code/User/workspaceStorage/w/chatSessions; cd ~/.config/Code/User/workspaceStorage/w/chatSessions; `
	const request = `{\"message\":{\"text\":\"Go on\"},\"response\":[{\"value\":\"$(fill 8000 x)\"}]}`
	checkLimits(t, m, []limit{
		{`fill $((16*MiB)) x >own.txt; paddock history sources add own --glob ~/project/own.txt --transform own.js; paddock history list`, "^0 .*It has 16777216"},
		{`hugeText own.txt; paddock history sync; paddock history sources list | grep own.txt`, "^0 .*16 MiB"},
		{chats + `{ echo '{"requests":['; yes "` + request + `," | head -16000; echo '{}]}'; } >a.json; paddock history list; rm a.json`, "^0 .*Go on"},
		{
			chats + `{ echo '{"kind":0,"v":{"requests":[]}}'; yes "{\"kind\":2,\"k\":[\"requests\"],\"v\":[` + request + `]}" | head -100000; } >b.jsonl; ` +
				`paddock history sync && paddock history sources list | grep b.jsonl; said=$?; rm b.jsonl; exit $said`,
			"^0 .*MiB",
		},
		{`mkdir -p ~/.codex/sessions; huge ~/.codex/sessions/rollout-2025-04-01-a.json {; paddock history sync && paddock history sources list | grep rollout`, "^0 .*MiB"},
		// Each document of each recording in turn. A log is read to its end, which takes too long at this size.
		{`cd "$RECORDINGS"; find . -path '*/home/*' -type f ! -name '*.jsonl' ! -name '*.sql' ! -name '*.md' | while read -r file; do
			export HOME=$(mktemp -d); cp -r "${file%%/home/*}"/home/. "$HOME"; truncate -s 20G "$HOME/${file#*/home/}"
			paddock history sync >/dev/null 2>&1 || echo "$file"
		done`, "^0 \n$"},
	})
}
