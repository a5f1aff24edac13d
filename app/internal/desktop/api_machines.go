package desktop

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/link"
	"github.com/paddock-app/paddock/app/internal/machines/wire"
)

// RefreshMachines pushes the list, with what the command has added or removed.
func (a *API) RefreshMachines(ctx context.Context, _ None) (None, error) {
	return None{}, a.pushMachines(ctx)
}

// MachineCandidates lists the hosts in the user's SSH config, and the WSL distributions.
func (a *API) MachineCandidates(ctx context.Context, _ None) ([]link.Address, error) {
	return append([]link.Address{}, link.Candidates(ctx, os.Environ())...), nil
}

// AddMachine is a task. The user has agreed that Paddock is put there.
func (a *API) AddMachine(ctx context.Context, p struct {
	Task    string       `json:"task"`
	Name    string       `json:"name"`
	Address link.Address `json:"address"`
}) (None, error) {
	t := a.tasks.named(p.Task)
	defer t.stop()
	if _, err := a.services.Machines.Add(t.within(ctx), p.Name, p.Address, t.dialogue(true)); err != nil {
		return None{}, withoutPreamble(err)
	}
	return None{}, a.pushMachines(ctx)
}

// ConnectMachine is a task. It connects now, while the user is there to answer ssh.
func (a *API) ConnectMachine(ctx context.Context, p struct {
	Task string `json:"task"`
	Name string `json:"name"`
	// Install is set if the user has agreed that this version is put there.
	Install bool `json:"install"`
}) (None, error) {
	t := a.tasks.named(p.Task)
	defer t.stop()
	machine, err := a.services.Machines.Get(ctx, p.Name)
	if err != nil {
		return None{}, err
	}
	return None{}, withoutPreamble(machine.Connect(t.within(ctx), t.dialogue(p.Install)))
}

// withoutPreamble leaves out "can't reach" where the cause is a whole message.
func withoutPreamble(err error) error {
	if cause, ok := errors.AsType[*link.Error](err); ok {
		return cause
	}
	return err
}

// MachineDependents names the live runs of a machine that is connected.
func (a *API) MachineDependents(ctx context.Context, name string) ([]string, error) {
	machine, err := a.services.Machines.Get(ctx, name)
	if err != nil || machine.Info().State != wire.Connected {
		return []string{}, err
	}
	return machine.DescribeLiveRuns(ctx)
}

// RemoveMachine forgets one. Its sessions stay.
func (a *API) RemoveMachine(ctx context.Context, name string) (None, error) {
	if err := a.services.Machines.Remove(ctx, name); err != nil {
		return None{}, err
	}
	return None{}, a.pushMachines(ctx)
}

// A MachineQuestion is one that ssh asks. SendCode answers it.
type MachineQuestion struct {
	link.Question
	// Number tells it from the same question asked again.
	Number int `json:"number"`
}

func (t *task) dialogue(mayInstall bool) machines.Dialogue {
	const megabyte = 1e6
	dialogue := machines.Dialogue{Prompter: t.ask, Progress: func(sent, total int64) {
		t.addLine(fmt.Sprintf("Copying Paddock: %d of %d MB", sent/megabyte, total/megabyte))
	}}
	if mayInstall {
		dialogue.Agree = func(context.Context, link.Plan) error { return nil }
	}
	return dialogue
}

func (t *task) ask(ctx context.Context, question link.Question) (string, error) {
	t.mu.Lock()
	t.asked++
	shown := &MachineQuestion{Question: question, Number: t.asked}
	t.progress.Question = shown
	t.mu.Unlock()
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.progress.Question == shown {
			t.progress.Question = nil
		}
	}()
	answers := t.codes
	if question.Kind == link.Notice {
		answers = nil
	}
	select {
	case answer := <-answers:
		return answer, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
