package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"text/tabwriter"

	"github.com/tiktoken-go/tokenizer"
)

// Prices are in input tokens.
const (
	basePromptTokens = 20_000
	writtenPrice     = 5
	newContextPrice  = 1.25
	contextPrice     = 0.1 // for each turn
)

// usage is what a run spent, or the mean of several.
type usage struct{ turns, written, read, cost float64 }

// priceTranscript counts the final message as a turn. What the model writes in
// the other turns also enters its context.
func priceTranscript(log transcript, countTokens func(string) float64) usage {
	var u usage
	context := float64(basePromptTokens)
	pending := countTokens(log.Preamble) + countTokens(log.Prompt)
	addTurn := func(written, read float64) {
		context += pending
		u.cost += newContextPrice*pending + contextPrice*context + writtenPrice*written
		u.turns++
		u.written += written
		u.read += read
		pending = written + read
	}
	for _, calls := range log.Turns {
		var written, read float64
		for _, call := range calls {
			written += countTokens(call.Tool) + countTokens(string(call.Input))
			read += countTokens(call.Result)
		}
		addTurn(written, read)
	}
	addTurn(countTokens(log.Answer), 0)
	return u
}

// armResult sums the runs of one task in one arm.
type armResult struct {
	usage
	runCount, passedCount int
}

func (r *armResult) addRun(u usage, hasPassed bool) {
	r.turns += u.turns
	r.written += u.written
	r.read += u.read
	r.cost += u.cost
	r.runCount++
	if hasPassed {
		r.passedCount++
	}
}

func (r *armResult) addResult(other armResult) {
	r.addRun(other.usage, false)
	r.runCount += other.runCount - 1
	r.passedCount += other.passedCount
}

func (r *armResult) getMeanCost() float64 { return r.cost / float64(r.runCount) }

func (r *armResult) formatColumns() string {
	n := float64(r.runCount)
	return fmt.Sprintf("%d/%d\t%.1f\t%.0f\t%.0f\t%.0f", r.passedCount, r.runCount, r.turns/n, r.written/n, r.read/n, r.cost/n)
}

// comparison is a task, or a group of tasks, in both arms.
type comparison struct {
	kind            string
	shell, parecode armResult
	// logRatios has the logarithm of each task's cost ratio.
	logRatios []float64
}

func (c *comparison) formatRow(name string) string {
	var sum float64
	for _, logRatio := range c.logRatios {
		sum += logRatio
	}
	return fmt.Sprintf("%s\t%s\t%s\t%.2f", name, c.shell.formatColumns(), c.parecode.formatColumns(), math.Exp(sum/float64(len(c.logRatios))))
}

type reportCommand struct {
	Directories []string `arg:"" help:"The directories of finished runs."`
}

func (c reportCommand) Run(s streams) error {
	tasks, err := c.compareTasks()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(s.output, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tshell\tturns\twritten\tread\tcost\tparecode\tturns\twritten\tread\tcost\tratio")
	groups := map[string]*comparison{}
	for _, name := range slices.Sorted(maps.Keys(tasks)) {
		t := tasks[name]
		t.logRatios = []float64{math.Log(t.shell.getMeanCost() / t.parecode.getMeanCost())}
		fmt.Fprintln(table, t.formatRow(name))
		if t.shell.runCount == 0 || t.parecode.runCount == 0 {
			continue
		}
		for _, groupName := range []string{"each " + t.kind, "total"} {
			if groups[groupName] == nil {
				groups[groupName] = &comparison{}
			}
			group := groups[groupName]
			group.shell.addResult(t.shell)
			group.parecode.addResult(t.parecode)
			group.logRatios = append(group.logRatios, t.logRatios...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		fmt.Fprintln(table, groups[name].formatRow(name))
	}
	return table.Flush()
}

func (c reportCommand) compareTasks() (map[string]*comparison, error) {
	codec, err := tokenizer.Get(tokenizer.O200kBase)
	if err != nil {
		return nil, err
	}
	countTokens := func(text string) float64 {
		count, _ := codec.Count(text) // It fails only on a regex timeout, which is not set.
		return float64(count)
	}
	tasks := map[string]*comparison{}
	for _, directory := range c.Directories {
		log, err := run{directory: directory}.readTranscript()
		if err != nil {
			return nil, err
		}
		if !log.IsFinished {
			return nil, fmt.Errorf("the run in %s is not finished", directory)
		}
		if tasks[log.Task] == nil {
			tasks[log.Task] = &comparison{kind: log.Kind}
		}
		result := &tasks[log.Task].shell
		if log.Arm == parecodeArm {
			result = &tasks[log.Task].parecode
		}
		result.addRun(priceTranscript(log, countTokens), log.Failure == "")
	}
	return tasks, nil
}
