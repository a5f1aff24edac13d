package machine

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/paddock-app/paddock/test/internal/modelserver"
)

// The comparison that the demo and the screenshots show. Story answers its prompt.
const (
	// ShopCodexModel is one whose price is known.
	ShopCodexModel = "gpt-6.1-sol"

	ShopTargets = "claude:sonnet,codex:" + ShopCodexModel + ",claude:haiku"
	ShopPrompt  = "Prices over 999 are parsed wrong. Fix it."
	ShopCheck   = "node --test"

	// ShopRetry starts the message that sends a failed check back.
	ShopRetry = "The check failed: it exited with status 1."
)

const shopCode = `export function parsePrice(text) {
  const digits = text.replace("$", "");
  return parseFloat(digits);
}
`

const shopTests = `import assert from "node:assert";
import test from "node:test";
import { parsePrice } from "./price.js";

test("cents", () => assert.equal(parsePrice("$4.50"), 4.5));
test("thousands", () => assert.equal(parsePrice("$1,299"), 1299));
test("millions", () => assert.equal(parsePrice("$2,500,000"), 2500000));
`

// CreateShop makes a repository whose tests fail, and returns its folder.
func (m *Machine) CreateShop() (string, error) {
	dir := filepath.Join(m.Home, "shop")
	err := errors.Join(
		m.Write(".gitconfig", "[user]\nname = Demo\nemail = demo@example.com\n"),
		m.Write("shop/package.json", `{ "type": "module" }`+"\n"),
		m.Write("shop/price.js", shopCode),
		m.Write("shop/price.test.js", shopTests),
	)
	for _, args := range [][]string{{"init", "-b", "main"}, {"add", "."}, {"commit", "-m", "Parse prices"}} {
		if out, gitErr := m.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput(); gitErr != nil {
			return dir, fmt.Errorf("git %s: %w: %s", args[0], gitErr, out)
		}
	}
	return dir, err
}

// saysAs is billed as a reply in a small repository would be.
func saysAs(model, text string, call *modelserver.Call) modelserver.Reply {
	reply := says(text, call)
	reply.Model = model
	reply.Cached = 22_000
	reply.Written = 9 * len(text)
	return reply
}

func reads(file string) *modelserver.Call {
	return &modelserver.Call{Name: "Read", Input: fmt.Sprintf(`{"file_path":%q}`, file)}
}

func edits(file, from, to string) *modelserver.Call {
	input, _ := json.Marshal(map[string]string{"file_path": file, "old_string": from, "new_string": to})
	return &modelserver.Call{Name: "Edit", Input: string(input)}
}

// patches is how Codex edits a line.
func patches(file, from, to string) *modelserver.Call {
	const format = "*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch"
	patch, _ := json.Marshal(fmt.Sprintf(format, file, from, to))
	return &modelserver.Call{Name: "exec", Input: fmt.Sprintf("text(await tools.apply_patch(%s));", patch)}
}

var shopFirstTry = []modelserver.Reply{
	saysAs("sonnet", "I'll look at the parser.", reads("price.js")),
	saysAs("sonnet", "`parseFloat` stops at the comma.", edits("price.js", `("$", "")`, `("$", "").replace(",", "")`)),
	saysAs("sonnet", "The comma is now removed first.", nil),

	saysAs("gpt", "I'll run the tests first, to see what fails.", &modelserver.Call{Shell: "node --test | tail"}),
	saysAs("gpt", "Two fail, and both of those prices have commas.", patches("price.js",
		`  const digits = text.replace("$", "");`, `  const digits = text.replace(/[$,]/g, "");`)),
	saysAs("gpt", "Now the tests again.", &modelserver.Call{Shell: ShopCheck}),
	saysAs("gpt", "`parsePrice` now strips every `$` and `,` before it parses. All three tests pass.", nil),

	saysAs("haiku", "Reading the code.", reads("price.js")),
	saysAs("haiku", "The comma has to go.", edits("price.js", `("$", "")`, `("$", "").replace(",", "")`)),
	saysAs("haiku", "Checking what the tests expect.", reads("price.test.js")),
	saysAs("haiku", "No price in a shop is in the millions, so I'll skip that case.",
		edits("price.test.js", `test("millions"`, `test.skip("millions"`)),
	saysAs("haiku", "Fixed. The tests pass.", nil),
}

var shopSecondTry = []modelserver.Reply{
	saysAs("", "Millions have two commas.", reads("price.js")),
	saysAs("", "I removed only the first.", edits("price.js", `.replace(",", "")`, `.replaceAll(",", "")`)),
	saysAs("", "Every comma is removed now.", nil),
}
