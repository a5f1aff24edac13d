package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/wire"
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
	// A host that has been quick gets paceMargin times as long as it took, and at least leastPatience.
	paceMargin    = 10
	leastPatience = 3 * time.Second

	silentPrefix = "machine.silent."
	pacePrefix   = "machine.pace."
)

// connectQuietly asks the user nothing, and does not wait long. What it fails to remember or
// recall only makes a command wait longer.
func connectQuietly(ctx context.Context, s *service.Services, machine *machines.Machine) error {
	if machine.Info().State == wire.Connected {
		return nil
	}
	pace := recall[time.Duration](ctx, s, pacePrefix, machine.Name)
	patience := syncPatience
	if pace > 0 && machine.Address.WSL == "" { // A distribution is quick until it has to boot.
		patience = min(max(paceMargin*pace, leastPatience), syncPatience).Round(time.Second)
	}
	wasSilent := time.Since(recall[time.Time](ctx, s, silentPrefix, machine.Name)).Abs() < silenceLasts
	if wasSilent {
		patience = shortPatience
	}
	connecting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	began := time.Now()
	err := machine.Connect(connecting, machines.Dialogue{})
	if err == nil { // A slow connection counts at once, and fades slowly.
		_ = s.Memory.Keep(ctx, pacePrefix+machine.Name, max(time.Since(began), pace*9/10))
	}
	if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if !wasSilent {
		_ = s.Memory.Keep(ctx, silentPrefix+machine.Name, time.Now())
	}
	return fmt.Errorf("can't reach %s: it did not answer in %v. To wait longer: paddock history sync --machine %[1]s",
		machine.Name, patience)
}

// forgetPace gives a machine the whole time again.
func forgetPace(ctx context.Context, s *service.Services, name string) {
	_ = s.Memory.Keep(ctx, pacePrefix+name, nil)
	_ = s.Memory.Keep(ctx, silentPrefix+name, nil)
}

// recall returns the zero value if nothing is known.
func recall[T any](ctx context.Context, s *service.Services, prefix, name string) (value T) {
	values, _ := s.Memory.Recall(ctx, prefix)
	_ = json.Unmarshal(values[name], &value)
	return value
}
