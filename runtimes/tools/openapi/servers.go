package openapi

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"
)

// serversOf returns the servers that the root, a path or an operation declares. Those
// of a document from a URL are absolute.
func (d *Document) serversOf(node object) []string {
	servers := []string{}
	for _, server := range listOf(node["servers"]) {
		address := strings.TrimSpace(textOf(objectOf(server)["url"]))
		variables := objectOf(objectOf(server)["variables"])
		for _, name := range keysOf(variables) {
			if value, given := objectOf(variables[name])["default"]; given {
				address = strings.ReplaceAll(address, "{"+name+"}", textOf(value))
			}
		}
		servers = append(servers, address)
	}
	if node["swagger"] != nil {
		servers = []string{swaggerServer(node)}
	} else if node["openapi"] != nil && len(servers) == 0 {
		servers = []string{"/"}
	}
	origin, _ := url.Parse(cmp.Or(textOf(d.root[originKey]), "https:"))
	for i, server := range servers {
		address, err := url.Parse(server)
		if err == nil && origin != nil && !strings.Contains(server, "{") && (origin.Host != "" || address.Host != "") {
			servers[i] = origin.ResolveReference(address).String()
		}
	}
	return servers
}

func swaggerServer(root object) string {
	host, path := textOf(root["host"]), "/"+strings.TrimPrefix(textOf(root["basePath"]), "/")
	switch schemes := textsOf(root["schemes"]); {
	case host == "":
		return path
	case slices.Contains(schemes, "https"):
		return "https://" + host + path
	case slices.Contains(schemes, "http"):
		return "http://" + host + path
	default:
		return "//" + host + path
	}
}

// serverFor returns nil where the document names no whole address.
func (d *Document) serverFor(op Operation) *url.URL {
	for _, server := range slices.Concat(d.serversOf(op.node), d.serversOf(op.item), d.Servers) {
		if address, err := parseBase(server); err == nil {
			return address
		}
	}
	return nil
}

// parseBase does not quote the address, which may hold a secret.
func parseBase(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	switch {
	case strings.ContainsAny(text, "{}"):
		return nil, errors.New("the base URL has a {variable}: put its value there")
	case err != nil || !isWeb(address):
		return nil, errors.New("the base URL must start with http:// or https:// and a host")
	case address.User != nil:
		return nil, errors.New(`the base URL holds a credential: name it in an auth of the type "basic"`)
	}
	return address, nil
}

func isWeb(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}

// bare leaves out the parts of an address that may hold a secret.
func bare(address *url.URL) string {
	return address.Scheme + "://" + address.Host + address.EscapedPath()
}

// unescape leaves alone a text that is not percent-encoded.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
