package health

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// agent lists one model, and has a settings file.
type agent struct{ servicetest.Runtime }

func (agent) Check(context.Context, runtimes.Setup) doctor.Report {
	return doctor.Report{Inspection: &doctor.Inspection{Models: doctor.Known(doctor.Model{ID: "large"})}}
}

func (agent) SettingsFiles(home string, _ func(string) string) []string {
	return []string{filepath.Join(home, "agent.json")}
}

type crashing struct{ servicetest.Runtime }

func (crashing) Capabilities(context.Context, runtimes.Setup) runtimes.Capabilities { panic("oops") }

func openDoctor(t *testing.T) (_ Doctor, home string) {
	db, home := servicetest.Store(t)
	registry := servicetest.Registry(t,
		agent{servicetest.Runtime{ID: "agent"}}, crashing{servicetest.Runtime{ID: "crashing"}})
	return NewDoctor(db, registry, saved.New(db, registry, saved.NewTransforms(db, nil))), home
}

func TestAModelThatTheAgentDoesNotListIsRefused(t *testing.T) {
	d, _ := openDoctor(t)
	require.NoError(t, d.CheckModel(t.Context(), "agent", runtimes.Options{Model: "large"}))
	require.ErrorContains(t, d.CheckModel(t.Context(), "agent", runtimes.Options{Model: "lrage"}), "--force-model")
	withArgs := runtimes.Options{Model: "other", Config: runtimes.Config{"extra_args": []string{"--provider=other"}}}
	require.NoError(t, d.CheckModel(t.Context(), "agent", withArgs))

	require.NoError(t, d.settings.Set(t.Context(), "agent.model_id", "lrage"))
	reports, err := d.Examine(t.Context(), Exam{}, "agent")
	require.NoError(t, err)
	require.True(t, Broken(reports[0]))
	require.Contains(t, BugReport("1.0.0", reports), "Default model")
}

func TestASecretIsReportedUntilItIsOutOfTheHistory(t *testing.T) {
	d, _ := openDoctor(t)
	require.NoError(t, d.store.Known().LearnKey(t.Context(), "KEY", time.Now(), plainKey))
	require.Len(t, d.redactionRows(t.Context()), 1)
	require.NoError(t, d.store.Scrub(t.Context()))
	require.Empty(t, d.redactionRows(t.Context()))
}

func TestACrashInOneRuntimesChecksFailsOnlyItsReport(t *testing.T) {
	d, _ := openDoctor(t)
	reports, err := d.Examine(t.Context(), Exam{}, "crashing", "agent")
	require.NoError(t, err)
	require.True(t, Broken(reports[0]))
	require.False(t, Broken(reports[1]))
}

func TestAKeyInAnAgentsSettingsIsFoundAndNotShown(t *testing.T) {
	d, home := openDoctor(t)
	require.Equal(t, doctor.OK, d.plainTextRow().Status)
	const settings = "{\n\"API_KEY\": \"sk-ant-api03-Zq8vN2mXw7Lp4Rt9Yb6Hc3Jd5Kf1Gs0A\"}"
	path := servicetest.WriteFile(t, filepath.Join(home, "agent.json"), settings)
	require.Equal(t, path+":2", d.plainTextRow().Detail)
}
