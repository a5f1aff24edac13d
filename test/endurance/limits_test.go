//go:build linux

package endurance

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// The shell's functions: "paddock" may have 1.5 GB, "fill N C" prints N times the byte C,
// and "huge FILE START" makes a file of 20 GB that takes no room.
const capped = `paddock() { (ulimit -d 1500000; exec "$0" "$@"); }
fill() { head -c "$1" /dev/zero | tr '\0' "$2"; }
huge() { printf "$2" > "$1"; truncate -s 20G "$1"; }
MiB=1048576
`

func TestEachLimitHoldsJustUnderAndFarOver(t *testing.T) {
	built.ReleaseOnly(t)
	t.Parallel()
	built.Worker(t)
	m := machine.Bare(t)
	m.StartKeyring(t)
	m.Run(t, "agents", "add", "model", "--template", "ollama", "--model", "scripted", "--config", `{"base_url":"`+m.Model.URL+`/v1"}`)
	m.Files(t, map[string]string{"project/t.js": `const run = (state) => ({ text: "x".repeat(state.n ?? 1) })`})
	const png = `'\211PNG\r\n\032\n'`
	for _, c := range []struct{ script, want string }{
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
	} {
		out, _ := m.Command("bash", "-c", capped+"said=$( ("+c.script+") 2>&1); echo \"$? $said\"", machine.Paddock).Output()
		assert.Regexp(t, "(?s)"+c.want, string(out[:min(len(out), 500)]), c.script)
	}
}
