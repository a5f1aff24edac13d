package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/runtimes"
)

// A farSide answers each connection with serve, after the greetings.
type farSide struct {
	mu       sync.Mutex
	instance string
	refusal  error
	dials    int
	serve    func(*bufio.Reader, net.Conn)
	// wrap changes the near end of a connection.
	wrap func(net.Conn) io.ReadWriteCloser
}

func (f *farSide) set(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func (f *farSide) client(t *testing.T) *Client {
	outside := func(context.Context) (bool, error) { return false, nil }
	c := NewClient(Options{Name: "box", Version: "1", InsideRun: outside, Dial: f.dial})
	t.Cleanup(c.Close)
	return c
}

func (f *farSide) dial(context.Context) (io.ReadWriteCloser, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.dials++
	if f.refusal != nil {
		return nil, f.refusal
	}
	near, far := net.Pipe()
	serve, welcome := f.serve, Welcome{Version: "1", Instance: "a" + f.instance}
	go func() {
		defer far.Close()
		in := bufio.NewReader(far)
		if ReadGreeting(in, &Opening{}) == nil && WriteLine(far, welcome) == nil {
			serve(in, far)
		}
	}()
	if f.wrap != nil {
		return f.wrap(near), nil
	}
	return near, nil
}

func serving(t *testing.T, methods Methods) (*farSide, *Server) {
	server := NewServer(t.Context(), methods)
	t.Cleanup(server.HangUp)
	t.Cleanup(server.Stop)
	return &farSide{serve: func(in *bufio.Reader, conn net.Conn) { server.Serve(in, conn) }}, server
}

// A brittle connection breaks after some bytes, in either direction.
type brittle struct {
	net.Conn
	left atomic.Int64
}

func (b *brittle) Read(p []byte) (int, error) { return b.pass(p, b.Conn.Read) }

func (b *brittle) Write(p []byte) (int, error) { return b.pass(p, b.Conn.Write) }

func (b *brittle) pass(p []byte, do func([]byte) (int, error)) (int, error) {
	n, err := do(p[:min(int64(len(p)), max(b.left.Load(), 1))])
	if b.left.Add(-int64(n)) <= 0 {
		_ = b.Close()
	}
	return n, err
}

func TestEachCallRunsOnceWhereverTheConnectionBreaks(t *testing.T) {
	for seed := range uint64(10) {
		synctest.Test(t, func(t *testing.T) {
			var ran [200]atomic.Int32
			far, _ := serving(t, Methods{"double": func(n int) int {
				ran[n].Add(1)
				time.Sleep(time.Duration(n%7) * 40 * time.Millisecond)
				return 2 * n
			}})
			random := rand.New(rand.NewPCG(seed, 0))
			far.wrap = func(conn net.Conn) io.ReadWriteCloser {
				b := &brittle{Conn: conn}
				b.left.Store(random.Int64N(3000))
				return b
			}
			c := far.client(t)
			var calling sync.WaitGroup
			for caller := range 4 {
				calling.Go(func() {
					for n := caller; n < len(ran); n += 4 {
						var doubled int
						assert.NoError(t, c.Await(t.Context(), "double", &doubled, n))
						assert.Equal(t, 2*n, doubled)
					}
				})
			}
			calling.Wait()
			for n := range ran {
				require.EqualValues(t, 1, ran[n].Load(), "call %d with seed %d", n, seed)
			}
			far.set(func() { require.Greater(t, far.dials, 5) })
		})
	}
}

func TestAHungMachineFailsCallsAndIsReachedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ran atomic.Int32
		far, _ := serving(t, Methods{"count": func() int32 { return ran.Add(1) }})
		working := far.serve
		far.serve = func(in *bufio.Reader, _ net.Conn) {
			far.set(func() { far.refusal = errSilent })
			_, _ = io.Copy(io.Discard, in)
		}
		c := far.client(t)
		start := time.Now()
		var unreachable *UnreachableError
		require.ErrorAs(t, c.Call(t.Context(), "count", nil), &unreachable)
		require.Equal(t, silenceLimit+patience, time.Since(start))
		require.EqualError(t, c.Call(t.Context(), "count", nil), "can't reach box: it does not answer")
		require.Equal(t, silenceLimit+patience, time.Since(start), "the next call does not wait")

		time.AfterFunc(time.Hour, func() { far.set(func() { far.serve, far.refusal = working, nil }) })
		var count int
		require.NoError(t, c.Await(t.Context(), "count", &count))
		require.Equal(t, 1, count, "the calls that failed must not run later")
	})
}

func TestAQuietCallKeepsItsConnectionAndCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cancelled := make(chan struct{})
		far, server := serving(t, Methods{"wait": func(ctx context.Context) {
			<-ctx.Done()
			close(cancelled)
		}})
		c := far.client(t)
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		require.ErrorIs(t, c.Call(ctx, "wait", nil), context.DeadlineExceeded)
		<-cancelled
		far.set(func() { require.Equal(t, 1, far.dials) })
		c.Close()
		<-server.Done()
		require.ErrorIs(t, c.Call(t.Context(), "wait", nil), ErrClosed)
	})
}

func TestARefusalThatNeedsTheUserIsNotRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		far, _ := serving(t, Methods{"nothing": func() {}})
		denied := errors.New("denied")
		far.refusal = denied
		c := far.client(t)
		require.ErrorIs(t, c.Await(t.Context(), "nothing", nil), denied)
		time.Sleep(time.Hour)
		require.ErrorIs(t, c.Await(t.Context(), "nothing", nil), denied)
		far.set(func() {
			require.Equal(t, 1, far.dials)
			far.refusal = nil
		})
		require.NoError(t, c.Connect(t.Context(), far.dial))
		require.NoError(t, c.Call(t.Context(), "nothing", nil))
	})
}

func TestACallIsNotRepeatedInAFarSideThatHasStartedAnew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		far, _ := serving(t, Methods{"send": func() { t.Error("it was sent twice") }})
		second := far.serve
		far.serve = func(in *bufio.Reader, _ net.Conn) {
			_, _ = in.ReadString('\n')
			far.set(func() { far.serve, far.instance = second, "new" })
		}
		require.ErrorIs(t, far.client(t).Call(t.Context(), "send", nil), ErrRestarted)
	})
}

func TestErrorsKeepTheirIdentityButCannotAskForAKey(t *testing.T) {
	far, _ := serving(t, Methods{
		"trust":   func() error { return &runs.TrustError{Dir: "/src"} },
		"consent": func() error { return problem.Invalid(&runtimes.ConsentError{Name: "KEY", Host: "example.com"}) },
		"panic":   func() { panic("oops") },
		"huge":    func() []int { return make([]int, 2*maxValues) },
	})
	c := far.client(t)
	var untrusted *runs.TrustError
	require.ErrorAs(t, c.Call(t.Context(), "trust", nil), &untrusted)
	require.Equal(t, "/src", untrusted.Dir)
	err := c.Call(t.Context(), "consent", nil)
	require.ErrorIs(t, err, runtimes.ErrInvalid)
	var consent *runtimes.ConsentError
	require.NotErrorAs(t, err, &consent)
	require.ErrorContains(t, c.Call(t.Context(), "panic", nil), "oops")
	require.ErrorContains(t, c.Call(t.Context(), "huge", nil), "larger than the limit")
	require.ErrorContains(t, c.Call(t.Context(), "other", nil), "no call")
	require.ErrorContains(t, c.Call(t.Context(), "trust", nil, 1), "arguments")
}

func TestAFarSideThatMisbehavesIsRefused(t *testing.T) {
	for name, misbehave := range map[string]func(io.Writer){
		"a line without an end": func(w io.Writer) {
			piece := []byte(strings.Repeat("x", 1<<20))
			for _, err := w.Write(piece); err == nil; {
				_, err = w.Write(piece)
			}
		},
		"millions of values": func(w io.Writer) {
			_, _ = fmt.Fprintf(w, `{"id":1,"result":[%s{}]}`+"\n", strings.Repeat("{},", maxValues))
		},
		"no JSON":        func(w io.Writer) { _, _ = fmt.Fprintln(w, "\x1b]52;c;eA==\a") },
		"a batch":        func(w io.Writer) { _, _ = fmt.Fprintln(w, `[{"id":1}]`) },
		"a wrong result": func(w io.Writer) { _, _ = fmt.Fprintln(w, `{"id":1,"result":"text"}`) },
	} {
		t.Run(name, func(t *testing.T) {
			far := &farSide{serve: func(in *bufio.Reader, conn net.Conn) {
				_, _ = in.ReadString('\n')
				misbehave(conn)
			}}
			var result []struct{}
			err := far.client(t).Await(t.Context(), "list", &result)
			require.ErrorContains(t, err, "does not accept")
			require.NotContains(t, err.Error(), "\x1b")
		})
	}
}

func TestTheNearSideAnswersNoRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var heard []string
		ended := make(chan struct{})
		far := &farSide{serve: func(in *bufio.Reader, conn net.Conn) {
			defer close(ended)
			_, _ = in.ReadString('\n')
			_, _ = fmt.Fprintln(conn, `{"id":7,"method":"keys.get","params":["KEY"]}`+"\n"+`{"id":1}`)
			for r := (request{}); r.Method != methodBye && readLine(in, 1000, &r) == nil; {
				heard = append(heard, r.Method)
			}
		}}
		c := far.client(t)
		require.NoError(t, c.Call(t.Context(), "list", nil))
		time.Sleep(beatEvery + time.Second)
		c.Close()
		<-ended
		require.Equal(t, []string{methodBeat, methodBye}, heard)
	})
}
