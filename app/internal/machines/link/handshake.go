package link

import (
	"bufio"
	"context"
	_ "embed" // For the script.
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/internal/proc"
)

//go:embed start.sh
var script string

// marker starts each line of start.sh's, and tells it from what a login script prints.
const marker = "paddock-link: "

// maxNoise is how much a machine may print before Paddock has started there.
const maxNoise = 1 << 20

// A handshake takes one connection from ssh's start to the far Paddock's greeting.
type handshake struct {
	address  Address
	options  Options
	watchdog *watchdog

	conn *Conn
	// noise is what was printed besides the script's lines.
	noise []byte
	// offer is what the user agreed to install, until it is sent.
	offer *payload
	// offered keeps a machine from asking twice.
	offered   bool
	uploading sync.WaitGroup
}

func (h *handshake) run(ctx context.Context, spec proc.Spec) (*Conn, error) {
	conn, err := start(spec)
	if err != nil {
		return nil, &Error{Reason: BadSetup, Message: err.Error(), Fix: "Check that this program works in a terminal."}
	}
	h.conn = conn
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	err = h.talk(ctx)
	if err == nil {
		h.uploading.Wait()
	}
	if stop() && err == nil {
		return conn, nil
	}
	_ = conn.Close()
	h.uploading.Wait()
	cause := context.Cause(ctx)
	switch {
	case errors.Is(cause, errSilent):
		return nil, h.silent()
	case cause != nil:
		return nil, cause
	case errors.Is(err, io.EOF):
		return nil, h.ended()
	default:
		return nil, err
	}
}

// talk returns io.EOF if the connection ends first.
func (h *handshake) talk(ctx context.Context) error {
	// A checkout on Windows may have given the script CRLF.
	body := strings.ReplaceAll(script, "\r\n", "\n")
	h.send(fmt.Sprintf("{\nversion=%s name=%s\n%s}\n", quote(h.options.Version), quote(buildName(h.options)), body))
	reader := bufio.NewReaderSize(h.conn.output, 64<<10)
	h.conn.rest = reader
	for left := maxNoise; left > 0; {
		line, err := reader.ReadSlice('\n')
		left -= len(line)
		said, marked := strings.CutPrefix(string(line), marker)
		if !marked || err != nil {
			h.noise = append(h.noise, line...)
			if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
				return io.EOF
			}
			continue
		}
		word, rest, _ := strings.Cut(strings.TrimSpace(said), " ")
		if word == "ready" {
			return nil
		}
		if err := h.react(ctx, word, rest); err != nil {
			return err
		}
	}
	return errorf(LoginScript, loginScriptFix, "A login script on %s prints without end.", h.address)
}

func (h *handshake) react(ctx context.Context, word, rest string) error {
	switch word {
	case "missing":
		return h.offerInstall(ctx, rest)
	case "send":
		if h.offer != nil {
			h.upload(h.offer)
			h.offer = nil
		}
	case "logout":
		h.conn.Warning = fmt.Sprintf("%s ends your programs when you log out, so a run there stops if the "+
			`connection drops. To prevent that, run "loginctl enable-linger" there.`, h.address)
	case "failed":
		step, detail, _ := strings.Cut(rest, " ")
		return h.failed(step, printable(detail))
	}
	return nil
}

// send does not wait, since a machine that reads nothing may still be saying why. A write
// that fails shows as the end of the output.
func (h *handshake) send(text string) { go func() { _, _ = io.WriteString(h.conn, text) }() }

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
