package health

import (
	"context"
	"errors"
	"strings"

	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/store/keyring"
)

func keyringRow(ctx context.Context) doctor.Check {
	err := keyring.Check(ctx)
	if err == nil {
		return doctor.Check{Name: "Keyring", Status: doctor.OK, Detail: "Unlocked"}
	}
	problem, fix, _ := strings.Cut(err.Error(), ": ")
	row := doctor.Check{
		Name: "Keyring", Status: doctor.Warn, Reason: doctor.KeyringMissing,
		Detail: sentence(problem), Fix: sentence(fix),
	}
	if errors.Is(err, keyring.ErrLocked) {
		row.Reason = doctor.KeyringLocked
	}
	return row
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:] + "."
}
