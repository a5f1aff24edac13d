package outbound

import (
	"bufio"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// A failure is a cause in plain words, with its fix if it has one of its own.
type failure struct {
	text, fix string
	cause     error
}

func (f failure) Error() string { return f.text }
func (f failure) Unwrap() error { return f.cause }

// Cause returns what went wrong on the network, without the address, which may hold
// a secret, and without the names of packages, functions and system calls.
func Cause(err error) error {
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	if Dropped(err) {
		return failure{
			text:  "it closed the connection before its answer was complete",
			fix:   "Try again. If it goes on, look at the server's log.",
			cause: err,
		}
	}
	operation, ok := errors.AsType[*net.OpError](err)
	if !ok {
		return plain(err)
	}
	err = plain(operation.Err)
	switch {
	case operation.Op == "proxyconnect":
		return fmt.Errorf("the proxy is out of reach: %w", err)
	case strings.HasPrefix(operation.Op, "socks"):
		return fmt.Errorf("the proxy made no connection: %w", err)
	case operation.Op == "remote error":
		reason := strings.TrimPrefix(err.Error(), "tls: ")
		return failure{text: "it refused the secure connection: " + reason, cause: err}
	}
	return err
}

// brokenStream matches the errors for which net/http exports no type.
var brokenStream = lazyregexp.New(`stream error: stream ID|http2: (server sent GOAWAY|client connection lost)|` +
	`chunked encoding|chunk length|server closed idle connection`)

// Dropped reports whether the other side ended a connection before its answer was whole.
func Dropped(err error) bool {
	if err == nil {
		return false
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		return (operation.Op == "read" || operation.Op == "write") && !operation.Timeout()
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || brokenStream().MatchString(err.Error())
}

func plain(err error) error {
	f := failure{cause: err}
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		return call.Err
	} else if address, ok := errors.AsType[*net.AddrError](err); ok {
		f.text = address.Err
	} else if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		f.text = "the name " + strings.TrimPrefix(lookup.Name, "tcp/") + " could not be looked up"
	} else if refused, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		f.text = aboutCertificate(refused.Err)
		f.fix = "If the server or a proxy has a private CA, set SSL_CERT_FILE to its certificate."
	} else if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		f.text = fmt.Sprintf("the response is larger than the limit of %d MiB", tooLarge.Limit>>20)
	} else if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		f.text = "it did not answer in time"
	}
	switch {
	case f.text != "":
	case errors.Is(err, context.Canceled):
		f.text = "it was cancelled"
	case errors.Is(err, bufio.ErrTooLong):
		f.text = "one event of its answer is too long to be a model's"
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, gzip.ErrChecksum):
		f.text = "its answer is damaged, or not compressed as it says"
	case notTLS, errors.Is(err, http.ErrSchemeMismatch):
		f.text = "it does not speak HTTPS on that port"
	case strings.Contains(err.Error(), "malformed HTTP"): // net/http has no type for it.
		f.text = "it does not speak HTTP on that port"
	default:
		return err
	}
	return f
}

func aboutCertificate(err error) string {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return "its certificate is signed by an unknown authority"
	}
	return "its certificate is not accepted: " + strings.TrimPrefix(err.Error(), "x509: ")
}

// refusedByProxy keeps a proxy's answer from passing for the server's.
func refusedByProxy(_ context.Context, _ *url.URL, _ *http.Request, answer *http.Response) error {
	if answer.StatusCode == http.StatusOK {
		return nil
	}
	return failure{
		text: strings.TrimSpace(fmt.Sprintf("the proxy refused the connection with %d %s",
			answer.StatusCode, http.StatusText(answer.StatusCode))),
		fix: "Check the address and login in HTTPS_PROXY, or add the host to NO_PROXY.",
	}
}

// Explain puts a failed call into words. Key is the config's key for the address.
func Explain(err error, host, key string) (message, fix string) {
	err, fix = Cause(err), "Check the network, "+key+" and HTTPS_PROXY."
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	if f, _ := errors.AsType[failure](err); f.fix != "" {
		fix = f.fix
	} else if tooLarge || errors.Is(err, bufio.ErrTooLong) {
		fix = "Check " + key + "."
	}
	return fmt.Sprintf("The call to %s failed: %v.", host, err), fix
}
