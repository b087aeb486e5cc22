package headless

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/fix"
)

// Codex is a trackerport.Executor whose commands run in Codex's workspace sandbox.
type Codex struct {
	// ConfigPath is the path of the user's config.toml.
	ConfigPath string
	// SecretsDirectory contains the keys and tokens that parsemend stores.
	SecretsDirectory string
}

// Without the user's config no project is trusted, so the project's config is
// ignored too. The system config still applies, so every option that widens or
// bypasses the sandbox is disabled explicitly.
var codexArgs = []string{
	"exec", "--json", "--ephemeral", "--ignore-user-config", "--ignore-rules",
	"-c", "sandbox_workspace_write.network_access=false", "-c", "sandbox_workspace_write.writable_roots=[]",
	"-c", "shell_environment_policy.ignore_default_excludes=false",
	"-c", "approval_policy=never", "-c", "web_search=disabled",
	"-c", "features.hooks=false", "-c", "features.plugins=false", "-c", "features.apps=false",
	"-c", "features.browser_use=false", "-c", "features.computer_use=false",
}

// codexModelKeys are the keys of the user's config that select the model, its
// provider and the credential store.
var codexModelKeys = []string{
	"model", "model_reasoning_effort", "model_provider", "model_providers",
	"openai_base_url", "chatgpt_base_url", "cli_auth_credentials_store",
}

// ExecuteTask implements trackerport.Executor.
func (c Codex) ExecuteTask(ctx context.Context, task fix.Task) (fix.ExecutorResult, error) {
	settings, err := c.readModelConfig()
	if err != nil {
		return fix.ExecutorResult{}, err
	}
	modelArgs, modelErr := formatConfigOverrides(settings)
	sandbox, sandboxErr := c.buildSandboxArgs(task)
	if err := cmp.Or(modelErr, sandboxErr); err != nil {
		return fix.ExecutorResult{}, err
	}
	parser := codexEventParser{task: task}
	exitReason, err := runClient(ctx, fix.Codex, task, slices.Concat(codexArgs, modelArgs, sandbox, []string{"-"}), parser.handleLine)
	if err != nil {
		return fix.ExecutorResult{}, err
	}
	return parser.buildResult(exitReason)
}

// formatConfigOverrides converts settings to "-c key=value" arguments, sorted by
// key.
func formatConfigOverrides(settings map[string]any) (args []string, _ error) {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		var line strings.Builder
		if err := toml.NewEncoder(&line).SetTablesInline(true).Encode(map[string]any{key: settings[key]}); err != nil {
			return nil, err
		}
		args = append(args, "-c", strings.TrimSpace(line.String()))
	}
	return args, nil
}

func (c Codex) readModelConfig() (map[string]any, error) {
	config := map[string]any{}
	err := readSettings(c.ConfigPath, func(raw []byte) error {
		body, _ := text.Decode(raw)
		return toml.Unmarshal(body, &config)
	})
	if err != nil {
		return nil, err
	}
	// Other users can read process arguments, so drop literal credentials.
	providers, _ := config["model_providers"].(map[string]any)
	for _, value := range providers {
		provider, _ := value.(map[string]any)
		delete(provider, "experimental_bearer_token")
		delete(provider, "http_headers")
	}
	maps.DeleteFunc(config, func(key string, _ any) bool { return !slices.Contains(codexModelKeys, key) })
	return config, nil
}

// codexEventParser parses the events of --json.
type codexEventParser struct {
	task    fix.Task
	result  fix.ExecutorResult
	failure string
}

func (p *codexEventParser) handleLine(line []byte) {
	var event struct {
		Type, Message string
		Error         struct{ Message string }
		Item          struct {
			Type, Text, Status, Command string
			Changes                     []struct{ Path string }
		}
	}
	_ = json.Unmarshal(line, &event) // after a type mismatch, the other fields are still decoded
	switch item := event.Item; {
	case event.Type == "turn.failed":
		p.failure = event.Error.Message
	case event.Type == "error":
		p.task.Progress(event.Message)
	case event.Type == "item.started" && item.Type == "command_execution":
		p.task.Progress(item.Command)
	case event.Type != "item.completed":
	case item.Type == "agent_message":
		p.result.Message = strings.TrimSpace(item.Text)
	case item.Type == "file_change":
		for _, change := range item.Changes {
			edit := describeAction(p.task, "Edit", change.Path)
			p.task.Progress(edit)
			if item.Status == "failed" {
				p.result.DeniedActions = append(p.result.DeniedActions, edit)
			}
		}
	}
}

func (p *codexEventParser) buildResult(exitReason string) (fix.ExecutorResult, error) {
	failure := cmp.Or(p.failure, exitReason)
	switch {
	case failure == "":
		return p.result, nil
	case strings.Contains(failure, "401 Unauthorized"), strings.Contains(strings.ToLower(failure), "not logged in"):
		return fix.ExecutorResult{}, fault.Denied.Errorf("codex is not logged in (%s). Run `codex login`.", sanitizeOutput(failure))
	}
	return fix.ExecutorResult{}, newClientError(fix.Codex, failure)
}
