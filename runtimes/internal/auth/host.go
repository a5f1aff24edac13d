package auth

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// CheckHost refuses a Host header that is not a host, since nobody could agree to it.
func CheckHost(headers map[string]string) error {
	for _, host := range hostsIn(headers) {
		address, err := url.Parse("//" + host)
		if err != nil || address.Host != host || !httpguts.ValidHostHeader(host) {
			return errors.New("the header Host takes a host's name, with a port or without")
		}
	}
	return nil
}

// Destinations returns each address that a request's secrets may reach. A proxy, or a
// server that several sites share, passes a request on to the host in its Host header.
func Destinations(address string, headers map[string]string) []string {
	destinations := []string{address}
	parsed, err := url.Parse(address)
	if err != nil || CheckHost(headers) != nil {
		return destinations // No request is made.
	}
	for _, host := range hostsIn(headers) {
		if !strings.EqualFold(host, parsed.Host) {
			destinations = append(destinations, parsed.Scheme+"://"+host+parsed.EscapedPath())
		}
	}
	return destinations
}

// hostsIn may find several, since a config can spell the header's name in any letter case.
func hostsIn(headers map[string]string) (hosts []string) {
	for name, value := range headers {
		if strings.EqualFold(name, "Host") && value != "" {
			hosts = append(hosts, value)
		}
	}
	slices.Sort(hosts)
	return hosts
}
