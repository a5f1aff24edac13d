// Package machines reaches the Paddocks on the user's other machines, and serves as one.
//
// Package link starts the far side and gives a stream to it, and package wire makes calls over
// that. The far side is not trusted: nothing that it sends makes this side read a file, a key
// that is not linked to it, or start a program.
package machines

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/app/internal/machines/link"
	"github.com/paddock-app/paddock/app/internal/machines/wire"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/store"
)

const kind = store.MachineKind

// Methods are what a far side serves.
type Methods = wire.Methods

// An UnreachableError means that there is no connection to a machine. It may wrap a [*link.Error].
type UnreachableError = wire.UnreachableError

// A DialFunc is [link.Dial].
type DialFunc func(context.Context, link.Address, link.Options) (io.ReadWriteCloser, error)

// Machines are the saved machines, with a connection to each that has been used. It is
// safe for concurrent use.
type Machines struct {
	// Dial may be replaced before the first use.
	Dial DialFunc

	program  runs.Program
	store    *store.Store
	things   saved.Things
	launcher runs.Launcher

	mu      sync.Mutex
	open    map[string]*Machine
	changed func(Info)
	closing sync.WaitGroup
}

// New connects to nothing.
func New(program runs.Program, db *store.Store, things saved.Things, launcher runs.Launcher) *Machines {
	dial := func(ctx context.Context, address link.Address, options link.Options) (io.ReadWriteCloser, error) {
		return link.Dial(ctx, address, options)
	}
	return &Machines{
		Dial: dial, program: program, store: db, things: things, launcher: launcher, open: map[string]*Machine{},
	}
}

// OnChange has a function called, from any goroutine, after a machine's state has changed.
func (m *Machines) OnChange(changed func(Info)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.changed = changed
}

// All returns the machines by name. It follows what other processes have added and removed.
func (m *Machines) All(ctx context.Context) ([]*Machine, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	addresses, err := store.ListSaved[link.Address](ctx, m.store, kind)
	if err != nil {
		return nil, err
	}
	var all []*Machine
	open := map[string]*Machine{}
	for _, address := range addresses {
		machine := m.open[address.Name]
		if machine != nil && machine.Address == address.Value {
			delete(m.open, address.Name)
		} else {
			machine = m.newMachine(address.Name, address.Value)
		}
		open[address.Name] = machine
		all = append(all, machine)
	}
	for _, removed := range m.open {
		m.closing.Go(removed.client.Close)
	}
	m.open = open
	return all, nil
}

// List describes the machines, and waits for none.
func (m *Machines) List(ctx context.Context) ([]Info, error) {
	all, err := m.All(ctx)
	infos := []Info{}
	for _, machine := range all {
		infos = append(infos, machine.Info())
	}
	return infos, err
}

// Get finds a machine by its name, in any letter case.
func (m *Machines) Get(ctx context.Context, name string) (*Machine, error) {
	all, err := m.All(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, machine := range all {
		if strings.EqualFold(machine.Name, name) {
			return machine, nil
		}
		names = append(names, machine.Name)
	}
	if len(names) == 0 {
		return nil, problem.Invalidf(`there is no machine %q: add it with "paddock machines add"`, name)
	}
	return nil, problem.Invalid(suggest.Unknown(kind, name, names))
}

var validName = lazyregexp.New(`^[\pL\pN][\pL\pN\pM._-]*$`)

// Check returns what is wrong with a new machine's name or address.
func (m *Machines) Check(ctx context.Context, name string, address link.Address) error {
	const longest = 64
	switch {
	case !validName().MatchString(name) || len(name) > longest:
		return problem.Invalidf("a machine's name is up to %d letters, digits, dots, - and _", longest)
	case strings.EqualFold(name, store.ThisMachine):
		return problem.Invalidf("the name %q means this machine: choose another", store.ThisMachine)
	}
	if other, err := m.Get(ctx, name); err == nil {
		return problem.Invalidf("the machine %q exists already", other.Name)
	}
	return problem.Invalid(address.Validate())
}

// Add connects to a machine, and saves it only if that works.
func (m *Machines) Add(ctx context.Context, name string, address link.Address, dialogue Dialogue) (*Machine, error) {
	if address.SSHConfig != "" {
		var err error
		address.SSHConfig, err = filepath.Abs(address.SSHConfig)
		if err != nil {
			return nil, err
		}
	}
	if err := m.Check(ctx, name, address); err != nil {
		return nil, err
	}
	machine := m.newMachine(name, address)
	err := machine.Connect(ctx, dialogue)
	if err == nil {
		err = m.save(ctx, machine)
	}
	if err != nil {
		machine.client.Close()
		return nil, err
	}
	m.announce(machine)
	return machine, nil
}

func (m *Machines) save(ctx context.Context, machine *Machine) error {
	// A restored backup may have brought links to another machine of this name.
	if err := m.things.Keys.UnlinkMachine(ctx, machine.Name); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	err := store.ChangeSaved(ctx, m.store, kind, machine.Name, func(other *link.Address) (*link.Address, error) {
		if other != nil {
			return nil, fmt.Errorf("the machine %q exists already", machine.Name)
		}
		return &machine.Address, nil
	})
	if err == nil {
		m.open[machine.Name] = machine
	}
	return err
}

// Remove forgets a machine and the keys' links to it. Its sessions stay in the history, and
// nothing changes there.
func (m *Machines) Remove(ctx context.Context, name string) error {
	machine, err := m.Get(ctx, name)
	if err != nil {
		return err
	}
	if err := m.things.Keys.UnlinkMachine(ctx, machine.Name); err != nil {
		return err
	}
	remove := func(*link.Address) (*link.Address, error) { return nil, nil }
	if err := store.ChangeSaved(ctx, m.store, kind, machine.Name, remove); err != nil {
		return err
	}
	_, err = m.All(ctx) // It closes the connection.
	return err
}

func (m *Machines) announce(machine *Machine) {
	m.mu.Lock()
	changed, isSaved := m.changed, m.open[machine.Name] == machine
	m.mu.Unlock()
	if changed != nil && isSaved {
		changed(machine.Info())
	}
}

// Close ends the connections. The runs there go on.
func (m *Machines) Close() {
	m.mu.Lock()
	for _, machine := range m.open {
		m.closing.Go(machine.client.Close)
	}
	m.mu.Unlock()
	m.closing.Wait()
}
