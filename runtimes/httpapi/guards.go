package httpapi

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/time/rate"

	"github.com/paddock-app/paddock/runtimes/tools"
)

// checkSite keeps out the pages of other sites, also of one that has pointed its own
// name at this machine. It answers the preflight of a site that may call, which a
// browser sends with no token.
func (h *Handler) checkSite(w http.ResponseWriter, r *http.Request) (preflight bool, _ error) {
	name := (&url.URL{Host: r.Host}).Hostname()
	ip, _ := netip.ParseAddr(name)
	isLocal := ip.IsLoopback() || strings.EqualFold(name, "localhost")
	if !isLocal && !listed(h.options.Hosts, name) && !listed(h.options.Hosts, r.Host) {
		return false, refuse(http.StatusForbidden, tools.CodeUnauthorized, "The server does not answer to this Host.")
	}
	origin := r.Header.Get("Origin")
	if origin == "" || listed([]string{"http://" + r.Host, "https://" + r.Host}, origin) {
		return false, nil
	}
	if !listed(h.options.Origins, origin) {
		return false, refuse(http.StatusForbidden, tools.CodeUnauthorized, "Pages of this Origin may not call.")
	}
	w.Header().Set("Access-Control-Allow-Origin", origin)
	if r.Method != http.MethodOptions {
		return false, nil
	}
	w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
	w.WriteHeader(http.StatusNoContent)
	return true, nil
}

func listed(list []string, text string) bool {
	return slices.ContainsFunc(list, func(item string) bool {
		return strings.EqualFold(strings.TrimSuffix(item, "/"), text)
	})
}

// admit counts only a known user's requests, so strangers can't use up the rate.
func (h *Handler) admit(w http.ResponseWriter, r *http.Request) (user string, err error) {
	if h.options.User != nil {
		if user, err = h.options.User(r); err != nil {
			return "", refuse(http.StatusUnauthorized, tools.CodeUnauthorized, "This needs a signed-in user.")
		}
	} else if !hasToken(r, h.options.Token) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return "", refuse(http.StatusUnauthorized, tools.CodeUnauthorized,
			"Send the server's token in the header Authorization, after the word Bearer.")
	}
	if !h.rates.allow(user) {
		w.Header().Set("Retry-After", strconv.Itoa(1+60/h.rates.perMinute))
		return "", refuse(http.StatusTooManyRequests, codeRateLimited,
			fmt.Sprintf("This passes the limit of %d requests a minute.", h.rates.perMinute))
	}
	return user, nil
}

// hasToken compares hashes, so that its time does not tell even the token's length.
func hasToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got := sha256.Sum256([]byte(given))
	want := sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

// rates holds a bucket for each user who has called lately.
type rates struct {
	perMinute int

	mu     sync.Mutex
	byUser map[string]*rate.Limiter
}

func (r *rates) allow(user string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byUser[user] == nil {
		// A full bucket is as good as a new one.
		maps.DeleteFunc(r.byUser, func(_ string, bucket *rate.Limiter) bool {
			return bucket.Tokens() >= float64(r.perMinute)
		})
		r.byUser[user] = rate.NewLimiter(rate.Limit(r.perMinute)/60, r.perMinute)
	}
	return r.byUser[user].Allow()
}
