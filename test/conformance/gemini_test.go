package conformance

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestGeminiTakesAThinkingBudgetForOneRun(t *testing.T) {
	each(t, []driver{geminiCLI}, func(b bench) {
		// With no login chosen in the settings, and only the key that it does not read.
		settings := "// Mine.\r\n" + `{"model":{"name":"gemini-2.5-pro"},"privacy":{"usageStatisticsEnabled":false}}`
		b.Files(b, map[string]string{machine.GeminiSettings: settings})
		env := runtimes.Env{"GEMINI_API_KEY": nil, "GOOGLE_API_KEY": new("fake-google-key"), "GEMINI_CLI_NO_RELAUNCH": nil}
		_, first := b.run(runtimes.Options{Env: env, Config: runtimes.Config{"thinking_budget": 777}}, "[[say kumquat]]")
		b.requireSent(`"thinkingBudget":777`, "gemini-2.5-pro:")
		require.Equal(b, "fake-google-key", b.Model.Requests()[0].Header.Get("X-Goog-Api-Key"))

		_, second := b.run(runtimes.Options{Env: env, NativeID: first.Structured["native_session_id"].(string)}, "[[recall]]")
		require.Equal(b, "kumquat", second.Output)
		require.NotContains(b, b.LastRequest(b), `"thinkingBudget":777`)
		require.Equal(b, settings, b.read(machine.GeminiSettings))
		left, _ := filepath.Glob(filepath.Join(b.Home, "..", "tmp", "paddock-gemini-*"))
		require.Empty(b, left)
	})
}

func TestGeminiGoesOnAfterAFailedFirstTurn(t *testing.T) {
	each(t, []driver{geminiCLI}, func(b bench) {
		session := b.open(runtimes.Options{})
		_, result := b.try(session, runtimes.Input{Text: "[[status 400]]"})
		require.False(b, result.Success)
		_, result = b.try(session, runtimes.Input{Text: "[[say again]]"})
		require.Equal(b, "again", result.Output, result.Errors)
	})
}

func TestGeminiRefusesServersThatItWouldSkip(t *testing.T) {
	b := bench{t, machine.Bare(t), geminiCLI}
	b.Files(t, map[string]string{"project/.gemini/settings.json": "{}"})
	opts := runtimes.Options{MCPServers: map[string]runtimes.MCPServer{"demo": {Command: "true"}}}
	b.refuses(opts, "until you trust it")

	b.Files(t, map[string]string{".gemini/trustedFolders.json": "\ufeff" + quote(object{b.Dir: "TRUST_FOLDER"})})
	_, err := b.open(opts).Run(t.Context(), runtimes.Input{Text: "hello"})
	require.NoError(t, err)
}

func TestGeminiGoesOnAfterAFirstAnswerThatBrokeOff(t *testing.T) {
	each(t, []driver{geminiCLI}, func(b bench) {
		session := b.open(runtimes.Options{})
		_, result := b.try(session, runtimes.Input{Text: "[[drop]]"})
		require.False(b, result.Success)
		_, result = b.try(session, runtimes.Input{Text: "[[say again]]"})
		require.Equal(b, "again", result.Output, result.Errors)
	})
}
