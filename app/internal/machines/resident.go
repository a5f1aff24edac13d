package machines

import (
	"bufio"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/paddock-app/paddock/app/internal/machines/wire"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/runs/socket"
	"github.com/paddock-app/paddock/internal/datadir"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/userfile"
)

// The far side is two processes. The relay lasts as long as a connection. The resident has
// the calls of one near process, and outlasts its connections.
const (
	// RelayCommand is the hidden command that calls [Relay], and ResidentCommand that for [Reside].
	RelayCommand    = "far-side"
	ResidentCommand = "far-side-resident"

	// linger is how long a resident waits for its near side, and longLinger how long if it
	// has a run's output for it.
	linger     = 5 * time.Minute
	longLinger = 24 * time.Hour
	// checkEvery is how soon it notices that the time is up, or that its data folder is gone.
	checkEvery = 2 * time.Second
)

func residents() socket.Dir { return socket.Dir(datadir.Join(os.Environ(), "residents")) }

// Relay joins a stream from the near side to that process's resident, which it starts if need be.
func Relay(ctx context.Context, program runs.Program, stream io.ReadWriter) error {
	in := bufio.NewReader(stream)
	var opening wire.Opening
	if err := wire.ReadGreeting(in, &opening); err != nil {
		return err
	}
	if opening.Version != program.Version {
		return wire.WriteLine(stream, wire.Welcome{Version: program.Version})
	}
	conn, err := reachResident(ctx, program, opening)
	if err != nil {
		return wire.WriteLine(stream, wire.Welcome{Problem: userfile.Plain(err).Error()})
	}
	defer func() { _ = conn.Close() }()
	if err := wire.WriteLine(conn, opening); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(conn, in)
		_ = conn.Close()
	}()
	_, _ = io.Copy(stream, conn) // Either end may hang up.
	return nil
}

func reachResident(ctx context.Context, program runs.Program, opening wire.Opening) (net.Conn, error) {
	if slices.Contains(residents().List(opening.Token), opening.Instance) {
		if conn, err := residents().Dial(ctx, opening.Instance); !errors.Is(err, socket.ErrGone) {
			return conn, err
		}
	}
	input, _ := json.Marshal(opening)
	line, err := proc.DetachWithInput(ctx, append(input, '\n'), program.Command, ResidentCommand)
	if err != nil {
		return nil, err
	}
	var welcome wire.Welcome
	if err := json.Unmarshal([]byte(line), &welcome); err != nil {
		return nil, fmt.Errorf("can't start Paddock there: %s", line)
	}
	if welcome.Problem != "" {
		return nil, errors.New(welcome.Problem)
	}
	return residents().Dial(ctx, welcome.Instance)
}

// A Resident is the process that serves one near side.
type Resident struct {
	// Program is this Paddock, as it acts for that near side.
	Program runs.Program
	stays   atomic.Int32
}

// Stay has the resident wait long for a near side that is away, until done is called.
func (r *Resident) Stay() (done func()) {
	r.stays.Add(1)
	return func() { r.stays.Add(-1) }
}

// Reside makes this process a resident. It reads its near side's opening from in, and tells
// its relay on out where to connect. Open returns what to serve.
func Reside(
	ctx context.Context, program runs.Program, in io.Reader, out io.WriteCloser,
	open func(*Resident) (methods Methods, closeAll func(), err error),
) error {
	var opening wire.Opening
	if err := wire.ReadGreeting(bufio.NewReader(in), &opening); err != nil {
		return err
	}
	program.InsideRun = opening.InsideRun
	resident := &Resident{Program: program}
	methods, closeAll, err := open(resident)
	if err != nil {
		return wire.WriteLine(out, wire.Welcome{Problem: err.Error()})
	}
	server := wire.NewServer(ctx, methods)
	defer server.HangUp()
	defer closeAll()
	listener, err := residents().Listen(opening.Token)
	if err != nil {
		return wire.WriteLine(out, wire.Welcome{Problem: userfile.Plain(err).Error()})
	}
	defer server.Stop()
	defer func() { _ = listener.Close() }()
	home, _ := os.UserHomeDir()
	welcome := wire.Welcome{Version: program.Version, Instance: listener.Name, Home: home}
	_ = wire.WriteLine(out, welcome)
	_ = out.Close()
	go socket.Serve(listener, func(conn net.Conn, _ int) { go welcomeTo(server, conn, opening.Token, welcome) })
	resident.wait(server, listener)
	return nil
}

// welcomeTo asks for the token, since an agent on this machine can reach the socket too.
func welcomeTo(server *wire.Server, conn net.Conn, token string, welcome wire.Welcome) {
	in := bufio.NewReader(conn)
	var opening wire.Opening
	err := wire.ReadGreeting(in, &opening)
	isNearSide := err == nil && subtle.ConstantTimeCompare([]byte(opening.Token), []byte(token)) == 1
	if !isNearSide || wire.WriteLine(conn, welcome) != nil {
		_ = conn.Close()
		return
	}
	server.Serve(in, conn)
}

func (r *Resident) wait(server *wire.Server, listener *socket.Listener) {
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	for {
		limit := linger
		if r.stays.Load() > 0 {
			limit = longLinger
		}
		if server.Silence() > limit || !listener.Listed() {
			return
		}
		select {
		case <-server.Done():
			return
		case <-ticker.C:
		}
	}
}
