package runtimes

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/redact"
)

// Secrets holds the user's secrets, and their word on where each may be sent.
type Secrets interface {
	// Secret returns "" and no error for a name that it doesn't have.
	Secret(ctx context.Context, name string) (string, error)
	// Agreed reports whether the user has let the secret go to the host.
	Agreed(ctx context.Context, name, host string) (bool, error)
}

// KnownSecrets recognises secrets that a session was not given.
type KnownSecrets interface {
	// Learn is given a session's own secrets before each of its runs. An error does not
	// stop the run: it becomes a notice with the code "secrets_unchecked".
	Learn(ctx context.Context, secrets []string) error
	// Mask replaces the secrets in text. Unless the text is final, it stops where more
	// text could complete one, and returns that rest.
	Mask(text string, final bool) (clean, rest string)
}

// A SecretSender is a Runtime that sends secrets over the network itself. It gets
// those that it declares in [Setup.Secrets], and must send them nowhere else.
// [Options.ProjectEnv] is left out of its environment.
type SecretSender interface {
	// SecretUses must cope with a config that is incomplete.
	SecretUses(config Config) []SecretUse
}

// A SecretUse is one secret going to one address.
type SecretUse struct {
	// Names are tried in order.
	Names []string
	URL   string
	// Customary marks a provider's default name at that provider's own address,
	// which needs no agreement.
	Customary bool
}

// Host returns what the user must agree to, or "" where nothing is needed: the
// host with any port, and with the scheme unless that is https.
func (u SecretUse) Host() string {
	address, err := url.Parse(u.URL)
	if err != nil || address.Host == "" {
		return "an invalid address"
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	switch host := strings.ToLower(address.Host); {
	case u.Customary || ip.IsLoopback() || strings.EqualFold(address.Hostname(), "localhost"):
		return ""
	case address.Scheme == "https":
		return strings.TrimSuffix(host, ":443")
	default:
		return address.Scheme + "://" + host
	}
}

// A ConsentError means that a config would send a secret to a host that the user
// has not agreed to. It matches [ErrInvalid], and the secret has not been read.
type ConsentError struct{ Name, Host string }

func (e *ConsentError) Error() string {
	return fmt.Sprintf("this would send the secret %s to %s, which you have not agreed to", e.Name, e.Host)
}

// A MissingSecretError means that a secret is neither in the environment nor
// stored. It matches [ErrInvalid].
type MissingSecretError struct{ Name string }

func (e *MissingSecretError) Error() string { return "the secret " + e.Name + " is not set" }

// errNotAName does not quote the name, which may be the secret itself.
var errNotAName = invalid(errors.New("give a secret by its name, such as MY_API_KEY, and not by its value"))

// secret looks in the environment, and then asks Secrets.
func (h Host) secret(ctx context.Context, name string) (value string, err error) {
	value = strings.TrimSpace(proc.Getenv(h.Environ(), name))
	if value == "" && h.Secrets != nil {
		if value, err = h.Secrets.Secret(ctx, name); err != nil {
			return "", fmt.Errorf("can't read the secret %s: %w", name, err)
		}
	}
	return value, nil
}

// keysFor returns the named secrets as a layer of a child's environment.
func (h Host) keysFor(ctx context.Context, runtime *entry, names []string) (Env, error) {
	keys := Env{}
	for _, name := range names {
		if !redact.IsName(name) {
			return nil, errNotAName
		}
		value, err := h.secret(ctx, name)
		if err != nil {
			return nil, err
		}
		if value == "" {
			return nil, invalid(&MissingSecretError{name})
		}
		keys[name] = &value
		if variable := runtime.KeyVariables[name]; variable != "" {
			keys[variable] = &value
		}
	}
	return keys, nil
}

// secretsFor returns the secrets that a runtime declares, if it may send them.
func (h Host) secretsFor(ctx context.Context, runtime *entry, opts Options) (map[string]string, error) {
	sender, ok := runtime.Runtime.(SecretSender)
	if !ok {
		return nil, nil
	}
	secrets := map[string]string{}
	for _, use := range sender.SecretUses(opts.Config) {
		value, err := h.resolve(ctx, use, opts.AgreedKeys)
		if err != nil {
			return nil, err
		}
		secrets[use.Names[0]] = value
	}
	return secrets, nil
}

func (h Host) resolve(ctx context.Context, use SecretUse, agreed []string) (string, error) {
	for _, name := range use.Names {
		if !redact.IsName(name) {
			return "", errNotAName
		}
		if err := h.checkConsent(ctx, name, use.Host(), agreed); err != nil {
			return "", err
		}
		if value, err := h.secret(ctx, name); value != "" || err != nil {
			return value, err
		}
	}
	return "", invalid(&MissingSecretError{use.Names[0]})
}

func (h Host) checkConsent(ctx context.Context, name, host string, agreed []string) error {
	if host == "" || slices.Contains(agreed, name) {
		return nil
	}
	if h.Secrets != nil {
		if ok, err := h.Secrets.Agreed(ctx, name, host); ok || err != nil {
			return err
		}
	}
	return invalid(&ConsentError{name, host})
}

// Secret returns a secret by the rule that runs follow: it fails with a
// [*ConsentError] unless the secret may go to that address or is among agreed.
func (r *Registry) Secret(ctx context.Context, use SecretUse, agreed ...string) (string, error) {
	if len(use.Names) == 0 {
		return "", errNotAName
	}
	return r.host.resolve(ctx, use, agreed)
}
