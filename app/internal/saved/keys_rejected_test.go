package saved

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/doctor"
)

func TestTheDoctorRepeatsARejectionUntilTheKeyChangesOrPasses(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("LOCALAPPDATA", t.TempDir())
	key := KeyInfo{Source: "environment"}
	key.Name = "SOME_API_KEY"
	status := func(value string) doctor.Status {
		t.Setenv(key.Name, value)
		key.Rejection = key.lastRejection()
		return key.doctorRow("some").Status
	}
	require.Equal(t, doctor.OK, status("old"))
	key.recordTest(doctor.Check{Status: doctor.Fail, Reason: doctor.AuthRejected, Detail: "401"})
	key.recordTest(doctor.Check{Status: doctor.Fail, Reason: doctor.ModelProbeFailed, Detail: "no network"})
	require.Equal(t, doctor.OK, status("new"))
	require.Equal(t, doctor.Warn, status("old"))
	key.recordTest(doctor.Check{Status: doctor.OK})
	require.Equal(t, doctor.OK, status("old"))
}
