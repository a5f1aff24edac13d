package httpapi

import (
	"net/http"
	"strings"

	"github.com/paddock-app/paddock/runtimes/tools"
)

// toolRoute is followed by a tool's name.
const toolRoute = "/tools/"

func (h *Handler) allowed(catalog *tools.Catalog) *tools.Catalog {
	if h.options.AllowTool == nil || catalog == nil {
		return catalog
	}
	return catalog.Where(h.options.AllowTool)
}

func (h *Handler) listTools(w http.ResponseWriter, r *http.Request, user string) error {
	return answer(w, http.StatusOK, h.allowed(h.options.Tools).List(r.Context(), user))
}

func (h *Handler) callTool(w http.ResponseWriter, r *http.Request, user string) error {
	args, err := h.body(w, r)
	if err != nil {
		return err
	}
	name := strings.TrimPrefix(r.URL.Path, h.options.Prefix+toolRoute)
	response := h.allowed(h.options.Tools).Call(r.Context(), user, name, args)
	return answer(w, statusOf(response), response)
}

func statusOf(response tools.Response) int {
	if response.OK {
		return http.StatusOK
	}
	switch response.Error.Code {
	case tools.CodeUnknownTool:
		return http.StatusNotFound
	case tools.CodeInvalidArguments:
		return http.StatusBadRequest
	case tools.CodeTimeout:
		return http.StatusGatewayTimeout
	case tools.CodeUpstream, tools.CodeUnauthorized: // It is the API's key that is at fault, not the caller's.
		return http.StatusBadGateway
	default:
		return http.StatusInternalServerError
	}
}
