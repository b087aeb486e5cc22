package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// definitions has a TOML file for each task, and for each corpus a script that
// downloads its pinned release into the current directory.
//
//go:embed tasks corpora
var definitions embed.FS

// task is a job in a real repository. Its scripts run under "bash -e" in that
// repository.
type task struct {
	// Kind is question, bug, feature or refactoring.
	Kind   string `toml:"kind"`
	Corpus string `toml:"corpus"`
	Prompt string `toml:"prompt"`
	// Setup plants the bug, if any, before the repository's only commit.
	Setup string `toml:"setup"`
	// Check succeeds if the task was done. $ANSWER names the file with the
	// model's final message.
	Check string `toml:"check"`
	// Solution does the task, for "trial verify".
	Solution string `toml:"solution"`
}

func loadTask(name string) (task, error) {
	file, err := definitions.Open("tasks/" + name + ".toml")
	if err != nil {
		return task{}, err
	}
	defer file.Close()
	var loaded task
	err = toml.NewDecoder(file).DisallowUnknownFields().Decode(&loaded)
	return loaded, err
}

func runScript(ctx context.Context, directory, script string, environment ...string) error {
	command := exec.CommandContext(ctx, "bash", "-eo", "pipefail", "-c", script)
	command.Dir = directory
	command.Env = append(os.Environ(), environment...)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

// downloadCorpus returns the cached copy of a corpus.
func downloadCorpus(ctx context.Context, name string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	directory := filepath.Join(cache, "parecode-trial", name)
	if _, err := os.Stat(directory); err == nil {
		return directory, nil
	}
	script, err := definitions.ReadFile("corpora/" + name + ".sh")
	if err != nil {
		return "", err
	}
	staging := directory + ".partial"
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(staging, 0o755)); err != nil {
		return "", err
	}
	if err := runScript(ctx, staging, string(script)); err != nil {
		return "", fmt.Errorf("downloading corpus %s: %w", name, err)
	}
	return directory, os.Rename(staging, directory)
}

// prepareRepository copies the corpus to directory, and commits it after the setup.
func (t task) prepareRepository(ctx context.Context, directory string) error {
	corpus, err := downloadCorpus(ctx, t.Corpus)
	if err != nil {
		return err
	}
	if err := os.CopyFS(directory, os.DirFS(corpus)); err != nil {
		return err
	}
	const commit = "git init -q && git add -A && git -c user.name=trial -c user.email=trial@example.com commit -qm Import"
	return runScript(ctx, directory, t.Setup+"\n"+commit)
}

type verifyCommand struct {
	Tasks []string `arg:"" help:"Task names."`
}

func (c verifyCommand) Run(ctx context.Context, s streams) error {
	var failures []error
	for _, name := range c.Tasks {
		if err := verifyTask(ctx, name); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
			continue
		}
		fmt.Fprintln(s.output, name, "ok")
	}
	return errors.Join(failures...)
}

func verifyTask(ctx context.Context, name string) error {
	t, err := loadTask(name)
	if err != nil {
		return err
	}
	directory, err := os.MkdirTemp("", "trial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(directory)
	r := run{directory: directory}
	if err := errors.Join(t.prepareRepository(ctx, r.getRepository()), os.WriteFile(r.getAnswerPath(), nil, 0o644)); err != nil {
		return err
	}
	if r.runWithAnswer(ctx, t.Check) == nil {
		return errors.New("the check passes before the task is done")
	}
	if err := r.runWithAnswer(ctx, "git reset -q --hard && git clean -qfd\n"+t.Solution); err != nil {
		return err
	}
	return r.runWithAnswer(ctx, t.Check)
}

func listTaskNames() []string {
	entries, _ := definitions.ReadDir("tasks") // The directory is embedded.
	var names []string
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".toml"))
	}
	return names
}
