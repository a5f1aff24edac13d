package apicall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// Check lists the provider's models, which needs the key and costs nothing.
func (adapter) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	c, err := configOf(setup.Config)
	switch {
	case err != nil:
		return only(doctor.Check{
			Name: "Config", Status: doctor.Fail, Detail: err.Error(),
			Reason: doctor.OverrideInvalid, Fix: "Correct the runtime_config.",
		})
	case !c.chosen:
		detail := "A config chooses one of " + strings.Join(serviceIDs(), ", ") + "."
		return only(doctor.Check{Name: "Providers", Status: doctor.Info, Detail: detail})
	}
	e, failure := connect(c, setup)
	if failure != nil {
		return only(failedCheck(failure))
	}
	inspection := &doctor.Inspection{
		Installs: []doctor.Install{}, Auth: doctor.Known(e.login()), Models: unknown[doctor.Model](),
		MCP: unknown[doctor.Server](), Skills: unknown[doctor.Skill](), Plugins: unknown[doctor.Plugin](),
		OtherModels: ".", // Every provider takes aliases that it does not list.
	}
	models, err := c.service.api().Models(ctx, e.at)
	status, refused := errors.AsType[*provider.StatusError](err)
	if refused && !e.atHome() && status.Status == http.StatusNotFound {
		return doctor.Report{Inspection: inspection, Checks: []doctor.Check{
			{
				Name: "Authentication", Status: doctor.Unknown, Reason: doctor.AuthUnknown,
				Detail: c.address.Host + " lists no models at this base_url, so only a run can tell.",
			},
		}}
	}
	if refused && status.Status == http.StatusForbidden && !status.RejectsKey() {
		// A key that may call a model need not be allowed to list them.
		detail := e.explain(err).Message + " Only a run can tell whether the key works."
		return doctor.Report{Inspection: inspection, Checks: []doctor.Check{
			{Name: "Authentication", Status: doctor.Unknown, Reason: doctor.AuthUnknown, Detail: detail},
		}}
	}
	if err != nil {
		return doctor.Report{Inspection: inspection, Checks: []doctor.Check{failedCheck(e.explain(err))}}
	}
	for i, model := range models {
		models[i].Name = cmp.Or(model.Name, model.ID)
		models[i].Efforts = append([]string{}, model.Efforts...)
	}
	inspection.Models = doctor.Known(models...)
	return doctor.Report{Inspection: inspection, Checks: []doctor.Check{
		{
			Name: "Authentication", Status: doctor.OK,
			Detail: fmt.Sprintf("%s answered a call with %s", c.address.Host, cmp.Or(e.keyName, "no key")),
		},
		{Name: "Model", Status: doctor.OK, Detail: fmt.Sprintf("%d listed", len(models))},
	}}
}

func (e *endpoint) login() doctor.Login {
	switch {
	case e.keyName == "":
		return doctor.Login{Method: "none", Payer: doctor.UnknownPayer}
	case e.atHome():
		return doctor.Login{Method: "apiKey", Payer: doctor.APIKey, Source: e.keyName}
	default:
		return doctor.Login{Method: "apiKey", Payer: doctor.Gateway, Source: e.keyName}
	}
}

func failedCheck(failure *runtimes.Error) doctor.Check {
	reason := doctor.ModelProbeFailed
	if failure.Code == runtimes.CodeAuth {
		reason = doctor.AuthRejected
	}
	return doctor.Check{
		Name: "Authentication", Status: doctor.Fail, Detail: failure.Message,
		Reason: reason, Fix: cmp.Or(failure.Fix, "Check base_url."),
	}
}

func only(check doctor.Check) doctor.Report { return doctor.Report{Checks: []doctor.Check{check}} }

func unknown[T any]() doctor.Listing[T] {
	return doctor.Listing[T]{Status: doctor.Unknown, Items: []T{}}
}
