package health

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// relayingCallbacks returns the dialog for a sign-in whose browser is on another machine. The agent
// waits at a port of this one, so the user pastes the address that their browser could not open.
func (d LoginDialog) relayingCallbacks(ctx context.Context) LoginDialog {
	relay := func(page string) {
		for {
			select {
			case pasted, open := <-d.Codes:
				if !open {
					return
				}
				if err := openCallback(ctx, page, pasted); err != nil && ctx.Err() == nil {
					d.Line("That did not work: " + err.Error() + ".")
				}
			case <-ctx.Done():
				return
			}
		}
	}
	return LoginDialog{Line: d.Line, Address: func(page string) {
		d.Address(page)
		go relay(page)
	}}
}

// openCallback opens only the local address to which the sign-in's page leads back.
func openCallback(ctx context.Context, signInPage, pasted string) error {
	page, err := url.Parse(signInPage)
	if err != nil {
		return err
	}
	callback, err := url.Parse(page.Query().Get("redirect_uri"))
	if err != nil || callback.Hostname() != "localhost" && callback.Hostname() != "127.0.0.1" {
		return errors.New("this sign-in takes no address")
	}
	address, query, _ := strings.Cut(strings.TrimSpace(pasted), "?")
	// Browsers leave the scheme out of what they show.
	if query == "" || strings.TrimPrefix(address, "http://") != callback.Host+callback.Path {
		return fmt.Errorf("paste the whole address, which starts with %s?", callback)
	}
	callback.RawQuery = query
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, callback.String(), nil)
	if err != nil {
		return errors.New("the address is damaged")
	}
	client := http.Client{Timeout: time.Minute, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if next.URL.Host != callback.Host {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return errors.New("the agent did not answer") // The error has the address, and with it the code.
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusBadRequest {
		return errors.New("the agent refused the address, which may be from an earlier try")
	}
	return nil
}
