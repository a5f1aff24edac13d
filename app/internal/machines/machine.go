package machines

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/paddock-app/paddock/app/internal/machines/link"
	"github.com/paddock-app/paddock/app/internal/machines/wire"
	"github.com/paddock-app/paddock/app/internal/saved"
)

// A Machine is one other machine. It connects at its first call, and again by itself.
type Machine struct {
	Name    string
	Address link.Address

	machines *Machines
	client   *wire.Client
	memory   link.Memory
	warning  atomic.Value

	mu sync.Mutex
	// noted has the id here of each session that the far side has named.
	noted map[string]string
}

// Info describes a machine as it is now.
type Info struct {
	Name    string       `json:"name"`
	Address link.Address `json:"address"`
	State   wire.State   `json:"state"`
	// Problem says why it is out of reach, and what to do. Reason is its kind.
	Problem string      `json:"problem,omitempty"`
	Reason  link.Reason `json:"reason,omitempty"`
	// Warning is a limit of the machine, with its fix.
	Warning string `json:"warning,omitempty"`
	// Home is the user's folder there, once it has been reached.
	Home string `json:"home,omitempty"`
}

// A Dialogue is how to ask the user while connecting. What is nil is not asked, and fails.
type Dialogue struct {
	Prompter link.Prompter
	// Agree is asked before this version of Paddock is put there.
	Agree    func(context.Context, link.Plan) error
	Progress func(sent, total int64)
}

func (m *Machines) newMachine(name string, address link.Address) *Machine {
	machine := &Machine{Name: name, Address: address, machines: m, noted: map[string]string{}}
	machine.client = wire.NewClient(wire.Options{
		Name: name, Version: m.program.Version, Dial: machine.dialer(Dialogue{}),
		InsideRun: func(ctx context.Context) (bool, error) { return m.launcher.InsideRun(ctx, os.Getpid()) },
		Changed:   func() { m.announce(machine) },
	})
	return machine
}

func (m *Machine) dialer(dialogue Dialogue) wire.Dialer {
	program := m.machines.program
	return func(ctx context.Context) (io.ReadWriteCloser, error) {
		stream, err := m.machines.Dial(ctx, m.Address, link.Options{
			Version: program.Version, Command: program.Command, Memory: &m.memory,
			Prompter: dialogue.Prompter, Agree: dialogue.Agree, Progress: dialogue.Progress,
		})
		if conn, ok := stream.(*link.Conn); ok && err == nil {
			m.warning.Store(conn.Warning)
		}
		return stream, err
	}
}

// Info does not wait.
func (m *Machine) Info() Info {
	state, welcome, failure := m.client.Status()
	info := Info{Name: m.Name, Address: m.Address, State: state, Home: welcome.Home}
	info.Warning, _ = m.warning.Load().(string)
	if failure != nil {
		info.Problem, info.Reason = failure.Error(), link.Unreachable
	}
	if cause, ok := errors.AsType[*link.Error](failure); ok {
		info.Reason = cause.Reason
	}
	return info
}

// Connect makes a connection now, unless there is one. It alone asks the user, and
// installs or updates Paddock there.
func (m *Machine) Connect(ctx context.Context, dialogue Dialogue) error {
	return m.client.Connect(ctx, m.dialer(dialogue))
}

// Call is [wire.Client.Call].
func (m *Machine) Call(ctx context.Context, method string, result any, args ...any) error {
	return m.client.Call(ctx, method, result, args...)
}

// Await is [wire.Client.Await].
func (m *Machine) Await(ctx context.Context, method string, result any, args ...any) error {
	return m.client.Await(ctx, method, result, args...)
}

// Ask is [Machine.Call] that returns the result.
func Ask[T any](ctx context.Context, m *Machine, method string, args ...any) (result T, err error) {
	err = m.Call(ctx, method, &result, args...)
	return result, err
}

// Bring returns a context whose calls carry these saved agents, and the keys for them and for
// these runtimes that the user has linked to the machine.
func (m *Machine) Bring(ctx context.Context, targets ...string) (context.Context, error) {
	return m.BringFor(ctx, saved.Need{Targets: targets})
}

// WithoutBrought returns a context whose calls carry nothing.
func WithoutBrought(ctx context.Context) context.Context { return saved.WithBrought(ctx, nil) }

// BringFor is Bring for what a command line names. Nothing in need but its targets may
// have come from the far side.
func (m *Machine) BringFor(ctx context.Context, need saved.Need) (context.Context, error) {
	need.Machine = m.Name
	brought, err := m.machines.things.Bring(ctx, need)
	return saved.WithBrought(ctx, brought), err
}
