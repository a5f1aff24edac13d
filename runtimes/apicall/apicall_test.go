package apicall

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

func TestConformance(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		t.Parallel()
		runtimetest.Run(t, runtimetest.Subject{
			Runtime: New(),
			Setup: func(t *testing.T) ([]string, runtimes.Options) {
				c := d.trial(serve(t, d.obey).URL, nil)
				c.Dir = t.TempDir()
				return c.environ, c.Options
			},
			Say:  func(text string) string { return "<<say " + text + ">>" },
			Hang: "<<hang>>", Fail: "<<fail>>", Recall: "<<recall>>", Think: "<<think>>", Unauthorized: "<<reject>>",
		})
	})
}

func TestRefusedBeforeAnythingStarts(t *testing.T) {
	s := serve(t, stream(""))
	for _, c := range []struct {
		dialect dialect
		config  runtimes.Config
		want    string
	}{
		{anthropicDialect, runtimes.Config{"model_id": nil}, "model_id is required"},
		{anthropicDialect, runtimes.Config{"model_id": ""}, "model_id is required"},
		{anthropicDialect, runtimes.Config{"provider": "bedrock"}, `one of "anthropic"`},
		{anthropicDialect, runtimes.Config{"thinking_budget": 0}, "thinking_budget is for the provider gemini"},
		{anthropicDialect, runtimes.Config{"effort": "minimal"}, "anthropic takes low, medium"},
		{anthropicDialect, runtimes.Config{"temperature": 1.5}, "takes 0 to 1"},
		{anthropicDialect, runtimes.Config{"max_tokens": 0}, "1 or more"},
		{anthropicDialect, runtimes.Config{"max_tokens": 1 << 40}, "max_tokens"},
		{openaiDialect, runtimes.Config{"prompt_cache": true}, "prompt_cache is for the provider anthropic"},
		{openaiDialect, runtimes.Config{"api_key_env": testKey}, "not the key itself"},
		{openaiDialect, runtimes.Config{"api_key_env": "OTHER_KEY"}, "OTHER_KEY is not set"},
		{openaiDialect, runtimes.Config{"base_url": "localhost:1"}, "starts with https://"},
		{openaiDialect, runtimes.Config{"base_url": s.URL + "?key=" + testKey}, "no user, password or query"},
		{compatDialect, runtimes.Config{"base_url": nil}, "base_url is required"},
		{geminiDialect, runtimes.Config{"enable_thinking": true}, "enable_thinking is for the provider anthropic"},
		{geminiDialect, runtimes.Config{"thinking_budget": 5, "effort": "low"}, "either that or effort"},
	} {
		_, err := c.dialect.trial(s.URL, c.config).start(t)
		require.ErrorIs(t, err, runtimes.ErrInvalid, c.want)
		require.ErrorContains(t, err, c.want)
		require.NotContains(t, err.Error(), testKey)
	}

	keyless := compatDialect.trial(s.URL, nil)
	delete(keyless.Config, "api_key_env")
	_, err := keyless.start(t)
	require.ErrorContains(t, err, "api_key_env is required")

	budgeted := geminiDialect.trial(s.URL, runtimes.Config{"thinking_budget": 5})
	budgeted.Effort = "low"
	_, err = budgeted.start(t)
	require.ErrorContains(t, err, "does not take an effort")
	require.Empty(t, s.requests())
}

func TestSecretUses(t *testing.T) {
	for doc, want := range map[string][]string{ // The host to agree to, then the names.
		`{}`:                    nil,
		`{"model_id":"m"}`:      {"", "ANTHROPIC_API_KEY"},
		`{"provider":"gemini"}`: {"", "GEMINI_API_KEY", "GOOGLE_API_KEY"},
		`{"provider":"gemini","api_key_env":"GOOGLE_API_KEY"}`:                                         {"", "GOOGLE_API_KEY"},
		`{"provider":"openai","api_key_env":null}`:                                                     nil,
		`{"provider":"openai","api_key_env":"ANTHROPIC_API_KEY"}`:                                      {"api.openai.com", "ANTHROPIC_API_KEY"},
		`{"provider":"openai","base_url":"https://api.openai.com/v1/"}`:                                {"", "OPENAI_API_KEY"},
		`{"provider":"openai","base_url":"http://api.openai.com/v1"}`:                                  {"http://api.openai.com", "OPENAI_API_KEY"},
		`{"provider":"openai","base_url":"https://api.openai.com.test"}`:                               {"api.openai.com.test", "OPENAI_API_KEY"},
		`{"provider":"openai-compat","base_url":"https://models.test","api_key_env":"OPENAI_API_KEY"}`: {"models.test", "OPENAI_API_KEY"},
	} {
		var config runtimes.Config
		require.NoError(t, json.Unmarshal([]byte(doc), &config))
		var got []string
		for _, use := range (adapter{}).SecretUses(config) {
			got = append(append(got, use.Host()), use.Names...)
		}
		require.Equal(t, want, got, doc)
	}
}

func (c trial) examine(t *testing.T) doctor.Report {
	delete(c.Config, "model_id")
	report, err := doctor.Examine(t.Context(), c.registry(t), "api-call", doctor.Options{Run: c.Options})
	require.NoError(t, err)
	return report
}

func TestCheck(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		s := serve(t, respond(200, "", d.models), respond(d.rejectStatus, "", d.rejection))
		c := d.trial(s.URL, nil)

		report := c.examine(t)
		require.True(t, report.Available, report.Checks)
		want := map[string]doctor.Model{"anthropic": {ID: "m1", Name: "One", Efforts: []string{"low"}}, "gemini": {ID: "m1", Name: "One", Efforts: []string{}}}[d.id]
		if want.ID == "" {
			want = doctor.Model{ID: "m1", Name: "m1", Efforts: []string{}}
		}
		require.Equal(t, doctor.Known(want), report.Inspection.Models)
		require.Equal(t, doctor.Known(doctor.Login{Method: "apiKey", Payer: doctor.Gateway, Source: "TEST_KEY"}), report.Inspection.Auth)
		require.NoError(t, report.Inspection.CheckModel("an-alias", ""))
		require.Regexp(t, "^"+d.modelsPath+`(\?|$)`, s.requests()[0].uri)
		require.Equal(t, d.keyValue, s.requests()[0].header.Get(d.keyHeader))

		row := c.examine(t).Checks[0]
		require.Equal(t, []any{"Authentication", doctor.Fail, doctor.AuthRejected}, []any{row.Name, row.Status, row.Reason})
		require.Contains(t, row.Fix, "paddock keys set TEST_KEY")
		require.Contains(t, row.Detail, "bad key [redacted]")

		s.Close()
		row = c.examine(t).Checks[0]
		require.Equal(t, []any{"Authentication", doctor.Fail, doctor.ModelProbeFailed}, []any{row.Name, row.Status, row.Reason})
		require.Contains(t, row.Fix, "network")
	})
}

func TestCheckOfAServerThatListsNoModels(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		report := d.trial(serve(t, respond(404, "", "{}")).URL, nil).examine(t)
		require.True(t, report.Available, report.Checks)
		require.Equal(t, doctor.Unknown, report.Checks[0].Status)
		require.NoError(t, report.Inspection.CheckModel("any-model", ""))
	})
}

func TestCheckWithoutAConfig(t *testing.T) {
	report := adapter{}.Check(t.Context(), runtimes.Setup{})
	require.Len(t, report.Checks, 1)
	require.Equal(t, doctor.Info, report.Checks[0].Status)
}
