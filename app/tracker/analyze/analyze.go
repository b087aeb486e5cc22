// Package analyze is the use case in which a model finds an issue's root cause,
// using read-only tools on the checkout.
package analyze

import (
	"context"
	"errors"
	"fmt"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/analysis"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/secret"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// Service is a trackerport.Analyzer.
type Service struct {
	Triage     trackerport.Triage
	Workspaces codeport.WorkspaceOpener
	Runs       trackerport.RunStore
	Model      trackerport.Model
	// Tools are the only tools that the model can call.
	Tools []commonport.Tool
	// APIKey, if not empty, overrides the key in Secrets.
	APIKey  string
	Secrets trackerport.SecretStore
	Now     commonport.Clock
}

// AnalyzeIssue implements trackerport.Analyzer.
func (s Service) AnalyzeIssue(ctx context.Context, request analysis.Request) (fix.Run, error) {
	if err := request.Limits.Validate(); err != nil {
		return fix.Run{}, err
	}
	apiKey, err := s.getAPIKey()
	if err != nil {
		return fix.Run{}, err
	}
	target, err := s.Triage.FindIssue(ctx, request.Issue)
	if err != nil {
		return fix.Run{}, err
	}
	ws, err := s.Workspaces.OpenWorkspace(ctx, request.Roots)
	if err != nil {
		return fix.Run{}, err
	}
	// Fail before any tokens are billed if the run cannot be recorded.
	if err := s.Runs.EnsureDirectory(ws.BaseDirectory()); err != nil {
		return fix.Run{}, err
	}
	bundle, err := s.Triage.BuildBundle(ctx, request.Roots, target)
	if err != nil {
		return fix.Run{}, err
	}

	config := analysis.ConversationConfig{Model: request.Model, SystemPrompt: analysis.SystemPrompt}
	for _, t := range s.Tools {
		config.Tools = append(config.Tools, t.Spec)
	}
	loop := toolLoop{Request: request, conversation: s.Model.StartConversation(apiKey, config), tools: s.Tools, now: s.Now}
	answer, err := loop.runUntilAnswer(ctx, config, analysis.BuildQuestion(bundle.RenderWithoutFooter(), request.SkipPlan))
	cause, plan := analysis.ParseAnswer(answer.Text)
	if err == nil && cause == "" {
		err = fault.Unavailable.Errorf("The model gave no root cause. Try again, or with another model.")
	}
	switch {
	case err != nil && loop.usage.CountTokens() == 0:
		return fix.Run{}, fmt.Errorf("%w\nNothing was recorded.", err)
	case err != nil:
		return fix.Run{}, fmt.Errorf("%w\nNothing was recorded. Spent %s.", err, loop.usage)
	}
	if request.SkipPlan {
		plan = ""
	}

	run := fix.NewRun(target, s.Now())
	run.Analysis = &issue.Analysis{Model: answer.Model, RootCause: cause, Plan: plan}
	run.TotalUsage = &loop.usage
	run.ID, err = s.Runs.AddRun(ws.BaseDirectory(), run)
	return run, err
}

func (s Service) getAPIKey() (string, error) {
	if s.APIKey != "" {
		return s.APIKey, nil
	}
	stored, err := s.Secrets.GetSecret(secret.ProviderKey)
	if errors.Is(err, fault.NotFound) {
		err = fault.NotFound.Errorf("An analysis needs an Anthropic API key. Run `parsemend key set`, or set ANTHROPIC_API_KEY. The issue's context needs none.")
	}
	return stored.Token, err
}
