package health

import (
	"context"
	"os"
	"slices"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// addActions marks the findings of a runtime that Paddock can fix.
func (d Doctor) addActions(ctx context.Context, report *doctor.Report) {
	runtime, err := d.registry.Lookup(report.ID)
	if err != nil || d.storeErr != nil {
		return
	}
	subject := subjectOf(runtime, report.Account)
	for i := range report.Checks {
		check := &report.Checks[i]
		switch {
		case check.Action != "" || check.Fix == "":
		case check.Reason == doctor.ProbeSlow:
			check.Action = doctor.ActionRecheck
		case check.Name == "Authentication":
			d.addLoginAction(ctx, check, runtime, subject, loginOf(*report))
		case check.Name != "Account":
			d.addInstallAction(ctx, check, subject, *report)
		}
	}
}

func (d Doctor) addInstallAction(ctx context.Context, check *doctor.Check, subject Subject, report doctor.Report) {
	setting := saved.ProgramSetting(subject.ID)
	defaults, _ := d.settings.Defaults(ctx, subject.ID) // The report on Paddock itself covers the store.
	pinned := defaults.Config[configinfo.ProgramKey] != nil && report.Agent == ""
	switch check.Reason {
	case doctor.OverrideInvalid:
		if pinned {
			check.Action, check.Target = doctor.ActionUnset, setting
			check.Fix = "Correct that path, or use the newest install: `paddock config unset " + setting + "`."
		}
	case doctor.MultipleInstalls:
		check.Action, check.Target = doctor.ActionPin, selectedInstall(report).Path
	case doctor.NotOnPath, doctor.WSLOnly:
		if subject.Installable {
			check.Action = doctor.ActionInstall
		}
	case doctor.ShimBroken, doctor.VersionProbeFailed, doctor.Outdated:
		switch {
		case pinned:
			check.Action, check.Target = doctor.ActionUnset, setting
		case subject.Installable && check.Reason == doctor.Outdated:
			check.Action = doctor.ActionUpdate
		case subject.Installable:
			check.Action = doctor.ActionInstall
		}
	case doctor.UpdateAvailable:
		if subject.Installable {
			check.Action = doctor.ActionUpdate
		}
	}
}

// addLoginAction also corrects the advice for a key that comes from the keyring, which no
// profile sets.
func (d Doctor) addLoginAction(
	ctx context.Context, check *doctor.Check, runtime runtimes.Runtime, subject Subject, login doctor.Login,
) {
	linked := d.linkedAs(ctx, runtime, login.Source)
	switch check.Reason {
	case doctor.AuthConflict:
		if linked != "" && os.Getenv(login.Source) == "" {
			check.Action, check.Target = doctor.ActionUnlink, linked
			check.Fix = "To use the subscription, run `paddock keys unlink " + linked + " " + subject.ID + "`."
		}
	case doctor.AuthMissing, doctor.AuthRejected, doctor.AuthRetired:
		if linked != "" && os.Getenv(linked) == "" {
			check.Fix = "Replace the key with `paddock keys set " + linked + "`, or unlink it to use another login."
		}
		if subject.Login != "" || len(subject.Keys) > 0 {
			check.Action = doctor.ActionSignIn
		}
	}
}

// linkedAs returns the name of the linked key that a runtime gets in a variable, or "".
func (d Doctor) linkedAs(ctx context.Context, runtime runtimes.Runtime, variable string) string {
	described := runtime.Describe()
	linked, _ := d.keys.LinkedTo(ctx, described.ID) // The report on Paddock covers the store.
	for _, name := range linked {
		if variable != "" && (name == variable || described.KeyVariables[name] == variable) {
			return name
		}
	}
	return ""
}

// loginOf returns the login in use, or the zero one.
func loginOf(report doctor.Report) doctor.Login {
	if report.Inspection == nil || len(report.Inspection.Auth.Items) == 0 {
		return doctor.Login{}
	}
	return report.Inspection.Auth.Items[0]
}

// selectedInstall returns the one in use, else one that is broken, else the zero one.
func selectedInstall(report doctor.Report) doctor.Install {
	if report.Inspection == nil || len(report.Inspection.Installs) == 0 {
		return doctor.Install{}
	}
	installs := report.Inspection.Installs
	return installs[max(0, slices.IndexFunc(installs, func(i doctor.Install) bool { return i.Selected }))]
}
