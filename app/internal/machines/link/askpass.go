package link

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/app/internal/runs/socket"
	"github.com/paddock-app/paddock/app/internal/termtext"
	"github.com/paddock-app/paddock/internal/proc"
)

// ssh asks a question by running SSH_ASKPASS, which is Paddock's command. That passes the
// question on through a socket that only its user can open, and prints the answer.

// askpassVariable has the path of that socket.
const askpassVariable = "PADDOCK_ASKPASS"

// A request is a question, and the process id of the ssh that asks. A jump host has its own.
type request struct {
	Question Question
	Asker    int
}

// Askpass reports whether ssh has started this process to ask a question. If so it gets
// the answer, and returns the exit status.
func Askpass(args []string) (status int, asked bool) {
	path := os.Getenv(askpassVariable)
	if path == "" || len(args) != 1 {
		return 0, false
	}
	conn, err := socket.Dir(filepath.Dir(path)).Dial(context.Background(), filepath.Base(path))
	if err != nil {
		return 1, true
	}
	defer func() { _ = conn.Close() }()
	question := Question{Kind: kindOf(args[0], os.Getenv("SSH_ASKPASS_PROMPT")), Text: args[0]}
	if json.NewEncoder(conn).Encode(request{Question: question, Asker: os.Getppid()}) != nil {
		return 1, true
	}
	var answer string
	if json.NewDecoder(conn).Decode(&answer) != nil {
		return 1, true
	}
	fmt.Println(answer)
	return 0, true
}

// An asker answers the questions of one connection.
type asker struct {
	*handshake
	dir      string
	listener *socket.Listener
	cancel   context.CancelFunc
	fail     func(error)
	serving  sync.WaitGroup

	mu sync.Mutex
	// given has the latest answer to each question.
	given map[Question]string
	// A request that comes again got a wrong answer.
	answered []request
}

func startAsker(ctx context.Context, h *handshake, fail func(error)) (*asker, error) {
	const fix = "Check that the temporary folder is writable and has room."
	dir, err := os.MkdirTemp("", "paddock-ssh-")
	if err != nil {
		return nil, errorf(BadSetup, fix, "ssh can't be started: %v.", err)
	}
	listener, err := socket.Dir(dir).Listen("")
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, errorf(BadSetup, fix, "ssh can't be started: %v.", err)
	}
	// A question stays open until ssh is gone. If it failed first, ssh would try an empty
	// password, which counts against the account.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	a := &asker{handshake: h, dir: dir, listener: listener, cancel: cancel, fail: fail, given: map[Question]string{}}
	a.serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			a.serving.Go(func() { a.serve(ctx, conn) })
		}
	})
	return a, nil
}

func (a *asker) environ(env []string) []string {
	return proc.Layer(env, map[string]*string{
		askpassVariable:       new(filepath.Join(a.dir, a.listener.Name)),
		"SSH_ASKPASS":         new(a.options.Command),
		"SSH_ASKPASS_REQUIRE": new("force"),
		// Before 8.4, ssh uses SSH_ASKPASS only if this is set, to anything.
		"DISPLAY": new(cmp.Or(proc.Getenv(env, "DISPLAY"), "none")),
	})
}

// close withdraws any open question, and returns the answers. It may be called again.
func (a *asker) close() map[Question]string {
	a.cancel()
	_ = a.listener.Close()
	a.serving.Wait()
	_ = os.RemoveAll(a.dir)
	return a.given
}

func (a *asker) serve(ctx context.Context, conn net.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	if _, err := socket.Peer(conn); err != nil {
		return
	}
	var asked request
	if json.NewDecoder(io.LimitReader(conn, 64<<10)).Decode(&asked) != nil {
		return
	}
	a.serving.Go(func() {
		_, _ = io.Copy(io.Discard, conn)
		cancel()
	})
	a.watchdog.pause()
	defer a.watchdog.resume()
	answer, err := a.answer(ctx, asked)
	if err == nil {
		_ = json.NewEncoder(conn).Encode(answer)
	} else if ctx.Err() == nil {
		a.fail(err)
	}
	<-ctx.Done()
}

func (a *asker) answer(ctx context.Context, r request) (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	q := r.Question
	if slices.Contains(a.answered, r) {
		a.options.Memory.forget(q)
	}
	a.answered = append(a.answered, r)
	answer, found := a.options.Memory.recall(q)
	if !found {
		var err error
		answer, err = a.ask(ctx, q)
		if err != nil {
			return "", err
		}
	}
	a.given[q] = answer
	return answer, nil
}

func (a *asker) ask(ctx context.Context, q Question) (string, error) {
	if a.options.Prompter == nil {
		return "", a.needsAnswer(q.Kind)
	}
	q.Text = termtext.Printable(strings.TrimSpace(strings.ReplaceAll(q.Text, "\r", "")))
	answer, err := a.options.Prompter(ctx, q)
	switch {
	case q.Kind == Notice:
		return "", nil
	case err != nil:
		return "", errorf(NeedsAnswer, "Connect again to answer it.", "A question from %s was not answered.", a.address)
	case q.Kind == HostKey && strings.EqualFold(answer, "no"):
		return "", errorf(Denied, "Connect again once you have checked its fingerprint.",
			"You did not accept the host key of %s.", a.address)
	case q.Kind == Confirm && answer == "":
		return "no", nil // To some of these, ssh takes an empty answer for yes.
	default:
		return answer, nil
	}
}

func (a *asker) needsAnswer(kind Kind) *Error {
	const fix = "Connect from Paddock's window or from a terminal, where you can answer."
	switch kind {
	case HostKey:
		return errorf(NeedsAnswer, fix, "The host key of %s is new, and only you can accept it.", a.address)
	case Passphrase:
		return errorf(NeedsAnswer, fix+` Or add the key to your key agent with "ssh-add".`,
			"Your key for %s needs its passphrase.", a.address)
	case Password:
		return errorf(NeedsAnswer, fix+` Or set up a key with "ssh-copy-id".`, "%s asks for your password.", a.address)
	default:
		return errorf(NeedsAnswer, fix, "%s needs an answer from you before it lets you in.", a.address)
	}
}
