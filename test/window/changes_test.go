//go:build linux

package window

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
	"github.com/paddock-app/paddock/test/internal/webdriver"
)

const shopToken = "ghp_" + "x7Kq2Lm9Zr4Tb8Wc1Nd5Vf3Hj6Ps0Ay2Ue4G"

// cartSource has two places that change, far enough apart to be two hunks.
func cartSource(start, rounding string) string {
	return `package shop

import "math"

/*
Total sums the prices of a cart.
*/
func Total(prices []float64) float64 {
	sum := ` + start + `
	for _, price := range prices {
		sum += price
	}
	return sum
}

// Count returns the number of items.
func Count(prices []float64) int {
	return len(prices)
}

// Rounded returns the total in whole cents.
func Rounded(prices []float64) float64 {
	token := "` + shopToken + `"
	return math.` + rounding + `(Total(prices)*100) / 100
}
`
}

func square(t *testing.T, fill color.Color) string {
	picture := image.NewRGBA(image.Rect(0, 0, 96, 96))
	draw.Draw(picture, image.Rect(16, 16, 80, 80), image.NewUniform(fill), image.Point{}, draw.Src)
	var encoded bytes.Buffer
	require.NoError(t, png.Encode(&encoded, picture))
	return encoded.String()
}

func (w *window) git(args ...string) string {
	output, err := w.Command("git", args...).CombinedOutput()
	require.NoError(w, err, "%s", output)
	return string(output)
}

// fileIs waits until a file of the project has a text, or is gone if that is empty.
func (w *window) fileIs(name, text string) *window {
	w.Helper()
	w.until(name+" to be "+text, func() bool {
		content, _ := os.ReadFile(filepath.Join(w.Dir, name))
		return string(content) == text
	})
	return w
}

// clickIn clicks the first element that matches, for controls of which there are several.
func (w *window) clickIn(file, selector string) *window {
	w.Helper()
	selector = fmt.Sprintf("section[aria-label=%q] %s", file, selector)
	return w.shows(selector).script(`document.querySelector(arguments[0]).click()`, selector)
}

func TestChangesAreReviewedRevertedCommittedAndRewound(t *testing.T) {
	runs := func(command string) []modelserver.Reply {
		return []modelserver.Reply{{Call: &modelserver.Call{Shell: command}}, replies("That is done.")}
	}
	w := newNativeWindow(t, machine.New(t, map[string][]modelserver.Reply{
		"Fix the cart":    runs("cp -r ../fixed/. . && rm old.txt"),
		"review comments": runs("echo 'Prices are in euros.' >> docs/notes.md"),
		"Try another way": {replies("Another way.")},
	}), "1920x1080")
	before, after := cartSource("1.0", "Floor"), cartSource("0.0", "Round")
	const notes = "/compact and @private.txt are <b>text</b>.\n"
	w.Files(t, map[string]string{
		".gitconfig":           "[user]\nname = Shop Keeper\nemail = keeper@example.com\n",
		"project/shop/cart.go": before, "project/old.txt": "Gone soon.\n", "project/private.txt": "marzipan",
		"project/logo.png": square(t, color.RGBA{R: 200, A: 255}),

		"fixed/shop/cart.go": after, "fixed/docs/notes.md": notes, "fixed/prices.bin": "\x00\x01",
		"fixed/logo.png": square(t, color.RGBA{G: 150, A: 255}),
	})
	w.git("init", "-q", "-b", "main")
	w.git("add", ".")
	w.git("commit", "-qm", "Open the shop")
	hook := filepath.Join(w.Dir, ".git", "hooks", "pre-commit")
	require.NoError(t, os.WriteFile(hook, []byte("#!/bin/sh\ntest -e ../tidy || { echo 'cart.go is untidy'; exit 1; }\n"), 0o700))
	w.Run(t, "trust", "add", ".")
	setDark := w.startPortal(false)
	w.open().withAxe().resize(1920, 1080).click("New chat").drafts("")
	w.say("Fix the cart").click("Allow once").sees("5 files changed").idle().click("Review")
	w.sees("Binary file", "96 × 96", "[redacted]").shows(`[aria-label="shop/cart.go"] .hljs-keyword`).shows(".diff-word")
	require.NotContains(t, w.text(), shopToken)

	// A comment and a viewed mark outlast the page.
	w.clickIn("docs/notes.md", `[aria-label="Comment on line 1"]`).write("Comment", "Name the currency."+webdriver.Enter)
	w.clickIn("docs/notes.md", "[type=checkbox]").clickIn("old.txt", "[type=checkbox]").sees("2 of 5 viewed")
	w.clickIn("shop/cart.go", `[aria-label="Comment on line 9"]`).write("Comment", "Half a thou")
	w.audited("changes-wide").reload().withAxe().sees("2 of 5 viewed", "2 comments")

	// A hunk goes back in the real bytes, around an edit of the user's.
	const mine = "// Mine.\n"
	w.Files(t, map[string]string{"project/shop/cart.go": mine + after})
	w.click("Revert this hunk").fileIs("shop/cart.go", mine+cartSource("0.0", "Floor")).sees("Reverted")
	setDark(true)
	w.click("Split").audited("changes-split-dark").click("Unified")
	w.click("Redo").sees("Redo?").shows("[role=dialog] li").click("Redo").fileIs("shop/cart.go", mine+after)
	setDark(false)

	w.lacks("[role=dialog]").click("Send to the agent").click("Allow once").sees("1 file changed").idle()
	require.Contains(t, w.LastRequest(t), "docs/notes.md:1")
	require.Contains(t, w.LastRequest(t), "Half a thou")
	require.NotContains(t, w.LastRequest(t), "marzipan")
	w.click("Show:").click("All turns").sees("1 of 5 viewed") // The notes have changed again.

	w.resize(900, 600).shows("[data-covers]").audited("changes-small")
	w.Files(t, map[string]string{"project/staged.txt": "mine"})
	w.git("add", "staged.txt")
	w.click("Commit…").write("Commit message", "Fix the total").click("prices.bin").click("Commit 4 files")
	w.sees("cart.go is untidy").audited("changes-commit")
	w.Files(t, map[string]string{"tidy": ""})
	w.click("Commit 4 files").sees("4 files on main").click("Close")
	require.Equal(t, "Shop Keeper: Fix the total\n", w.git("log", "-1", "--format=%an: %s"))
	require.Equal(t, "A  staged.txt\n?? prices.bin\n", w.git("status", "--porcelain"))

	// The first turn can't go alone, since the second has added to its file. Together they can.
	w.click("Close Changes").resize(1180, 780)
	w.script(`[...document.querySelectorAll("button")].find((b) => b.innerText === "Undo").click()`)
	w.sees("nothing will be changed").audited("changes-conflict")
	// With that file kept, the others can.
	w.script(`document.querySelector("[role=dialog] li input").click()`).sees("stays as it is").audited("changes-kept")
	w.click("Undo").fileIs("shop/cart.go", mine+before).fileIs("docs/notes.md", notes+"Prices are in euros.\n")
	w.lacks("[role=dialog]").click("Redo").shows("[role=dialog] li").click("Redo").fileIs("shop/cart.go", mine+after)
	w.lacks("[role=dialog]")
	w.click("Undo").sees("Undo this turn").shows("[role=dialog] li").click("Undo").fileIs("docs/notes.md", notes)
	w.lacks("[role=dialog]").sees("Undone").click("Review").sees("Prices are in euros.").audited("changes-beside")
	w.click("Close Changes").script(`document.querySelector("[aria-label='Rewind to here']").click()`)
	w.shows("[role=dialog] li").audited("changes-rewind").click("Rewind").drafts("Fix the cart")
	w.fileIs("shop/cart.go", mine+before).fileIs("old.txt", "Gone soon.\n").fileIs("docs/notes.md", "")
	w.script(`document.activeElement.select()`).say("Try another way").sees("Another way.").idle()
	require.False(t, strings.Contains(w.LastRequest(t), "review comments"), "the conversation is taken back too")
}
