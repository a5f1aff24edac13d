package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/service"
)

const (
	// syncPatience is how long a machine may take to connect, where its history is only one part
	// of the work. It allows for a jump host, or a WSL distribution that has to boot.
	syncPatience = 10 * time.Second
	// A machine that let that time pass gets only shortPatience for the next silenceLasts, so
	// that it does not hold up one command after another.
	shortPatience = 2 * time.Second
	silenceLasts  = 5 * time.Minute

	silentPrefix = "machine.silent."
)

// connectQuietly asks the user nothing, and does not wait long.
func connectQuietly(ctx context.Context, s *service.Services, machine *machines.Machine) error {
	patience := syncPatience
	if wasLatelySilent(ctx, s, machine.Name) {
		patience = shortPatience
	}
	connecting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := machine.Connect(connecting, machines.Dialogue{})
	if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if patience == syncPatience {
		_ = s.Memory.Keep(ctx, silentPrefix+machine.Name, time.Now()) // At worst the next command waits as long.
	}
	return fmt.Errorf("can't reach %s: it did not answer in %v. To wait longer: paddock history sync --machine %[1]s",
		machine.Name, patience)
}

func wasLatelySilent(ctx context.Context, s *service.Services, name string) bool {
	silent, _ := s.Memory.Recall(ctx, silentPrefix) // Without it, the machine gets the whole time.
	var since time.Time
	return json.Unmarshal(silent[name], &since) == nil && time.Since(since).Abs() < silenceLasts
}
