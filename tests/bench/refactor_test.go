package bench

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/tests/harness"
)

// editsPerCheck is the number of edits that one run of the compiler judges.
const editsPerCheck = 50

// refactoringKind is one operation that BenchmarkRefactorings samples.
type refactoringKind struct {
	name  string
	count int
	// listEdits returns candidates in random order. Any of them must be valid after
	// those before it in a batch, which is sorted by descending priority.
	listEdits func(repository) []sampledEdit
}

type sampledEdit struct {
	arguments map[string]any
	// subject is what the edit changes. A batch has each subject once.
	subject  string
	priority int
}

var refactoringKinds = []refactoringKind{
	{"rename", 200, listRenames},
	{"arguments", 50, func(r repository) []sampledEdit { return listArgumentChanges(r.shuffleDeclarations()) }},
	{"constructor", 50, listConstructorChanges},
	{"move-declaration-within", 25, func(r repository) []sampledEdit { return listDeclarationMoves(r, false) }},
	{"move-declaration-across", 25, func(r repository) []sampledEdit { return listDeclarationMoves(r, true) }},
	{"move-file-within", 25, func(r repository) []sampledEdit { return listFileMoves(r, false) }},
	{"move-file-across", 25, func(r repository) []sampledEdit { return listFileMoves(r, true) }},
}

// typeCheckers print one line per error. The first group of pattern is its file,
// and the second its code.
var typeCheckers = map[symbol.Language]struct {
	command []string
	pattern *regexp.Regexp
}{
	symbol.Go:         {[]string{"go", "list", "-export", "-test", "-gcflags=-N -l", "./..."}, regexp.MustCompile(`(?m)^(\S+\.go):\d+:\d+: ().*`)},
	symbol.JavaScript: {[]string{"tsc", "--noEmit", "--pretty", "false"}, regexp.MustCompile(`(?m)^(\S+)\(\d+,\d+\): error (TS\d+).*`)},
	symbol.Python:     {[]string{"ty", "check", "--output-format", "concise"}, regexp.MustCompile(`(?m)^(\S+):\d+:\d+: \w+\[(\S+)\].*`)},
}

// BenchmarkRefactorings applies seeded random edits to a copy of each repository
// in PARECODE_BENCH_REPOS. It fails if an accepted edit adds a type error, or if
// undo does not restore every byte. PARECODE_BENCH_EDITS limits the edits of each kind.
func BenchmarkRefactorings(b *testing.B) {
	maxCount, _ := strconv.Atoi(os.Getenv("PARECODE_BENCH_EDITS"))
	for _, directory := range listRepositories(b) {
		for _, kind := range refactoringKinds {
			b.Run(filepath.Base(directory)+"/"+kind.name, func(b *testing.B) {
				original := openRepository(b, directory)
				edits := kind.listEdits(original)
				if len(edits) == 0 {
					b.Skip("the repository has no such declaration")
				}
				run := startRefactoringRun(b, directory, symbol.DetectLanguage(original.files[0].Name))
				edits = edits[:min(len(edits), kind.count, cmp.Or(maxCount, kind.count))]
				for _, batch := range splitIntoBatches(edits) {
					run.checkBatch(batch)
				}
				run.reportMetrics(len(edits))
			})
		}
	}
}

func splitIntoBatches(edits []sampledEdit) [][]sampledEdit {
	var batches [][]sampledEdit
	for _, e := range edits {
		i := slices.IndexFunc(batches, func(batch []sampledEdit) bool {
			return len(batch) < editsPerCheck && !slices.ContainsFunc(batch, func(other sampledEdit) bool { return other.subject == e.subject })
		})
		if i < 0 {
			i = len(batches)
			batches = append(batches, nil)
		}
		batches[i] = append(batches[i], e)
	}
	for _, batch := range batches {
		slices.SortStableFunc(batch, func(x, y sampledEdit) int { return y.priority - x.priority })
	}
	return batches
}

type refactoringRun struct {
	b        *testing.B
	user     harness.User
	server   harness.MCPServer
	language symbol.Language

	baselineErrors  map[string][]string
	baselineHashes  map[string][sha256.Size]byte
	rejectionCounts map[string]int
	brokenCount     int
	durations       []time.Duration
}

func startRefactoringRun(b *testing.B, directory string, language symbol.Language) *refactoringRun {
	run := &refactoringRun{b: b, user: harness.NewUser(b, nil), language: language, rejectionCounts: map[string]int{}}
	harness.RunOrSkip(b, "cp", "-R", directory+"/.", run.user.Dir)
	run.user.Env = []string{"GOMODCACHE=" + harness.RunOrSkip(b, "go", "env", "GOMODCACHE")}
	run.server = run.user.StartMCPServer(b, "parecode")
	run.baselineErrors = run.listErrors()
	run.baselineHashes = run.hashFiles()
	return run
}

// listErrors groups the type errors by file and code, since an edit changes their
// lines and the names in them.
func (r *refactoringRun) listErrors() map[string][]string {
	checker := typeCheckers[r.language]
	command := exec.Command(checker.command[0], checker.command[1:]...)
	command.Dir = r.user.Dir
	output, err := command.CombinedOutput()
	isMove := strings.Contains(r.b.Name(), "/move-")
	if isMove && r.language == symbol.Python {
		output = append(output, harness.RunOrSkip(r.b, "python3", "-c", "import os, sys; os.chdir(sys.argv[1])"+importAllScript, r.user.Dir)...)
	}
	errorsByKey := map[string][]string{}
	for _, match := range checker.pattern.FindAllStringSubmatch(string(output), -1) {
		key := match[1] + " " + match[2]
		if isMove {
			key = match[2] // An error moves with its code.
		}
		// A move may copy the import of a dependency that is not installed.
		if _, message, isImport := strings.Cut(match[0], "[unresolved-import]"); isMove && isImport {
			errorsByKey[message] = match[:1]
			continue
		}
		errorsByKey[key] = append(errorsByKey[key], match[0])
	}
	if err != nil && len(errorsByKey) == 0 {
		r.b.Fatalf("%s: %v\n%s", checker.command[0], err, output)
	}
	return errorsByKey
}

func (r *refactoringRun) hashFiles() map[string][sha256.Size]byte {
	hashes := map[string][sha256.Size]byte{}
	err := filepath.WalkDir(r.user.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) == ".tsbuildinfo" {
			return err
		}
		content, err := os.ReadFile(path)
		hashes[path] = sha256.Sum256(content)
		return err
	})
	if err != nil {
		r.b.Fatal(err)
	}
	return hashes
}

var (
	undoIDPattern = regexp.MustCompile(`undo: (\S+)`)
	// rejectionPattern selects the words of an error that identify its cause.
	rejectionPattern = regexp.MustCompile(`unexported names|one platform|source root|nested or conditional|import cycle|build constraints|one package|could not import|new type error|already declares|two different|assigns|on load|` +
		`unresolved candidate|requires|used as a value|spread|lacks an argument|more arguments|collides|capture|` +
		`optional one|variadic|marker|different parameter lists|no parameter list|is a property|implicit|by its name|would not parse|would not compile|no declaration|names \d+`)
)

// checkBatch applies edits, runs the type checker, and undoes them. It bisects a
// batch that adds errors.
func (r *refactoringRun) checkBatch(edits []sampledEdit) {
	var accepted []sampledEdit
	var undoIDs []string
	for _, e := range edits {
		arguments, _ := json.Marshal(map[string]any{"edits": []any{e.arguments}})
		start := time.Now()
		reply := r.server.CallTool(r.b, "ParecodeEdit", string(arguments))
		r.durations = append(r.durations, time.Since(start))
		if reply.IsError {
			r.rejectionCounts[cmp.Or(rejectionPattern.FindString(reply.Text), reply.Text)]++
			if os.Getenv("PARECODE_BENCH_MISSES") != "" {
				fmt.Printf("rejected %v: %.400s\n", e.arguments, reply.Text)
			}
			continue
		}
		accepted = append(accepted, e)
		undoIDs = append(undoIDs, undoIDPattern.FindStringSubmatch(reply.Text)[1])
	}
	var newErrors []string
	for key, lines := range r.listErrors() {
		if len(lines) > len(r.baselineErrors[key]) {
			newErrors = append(newErrors, slices.DeleteFunc(lines, func(line string) bool { return slices.Contains(r.baselineErrors[key], line) })...)
		}
	}
	for _, id := range slices.Backward(undoIDs) {
		r.server.MustCallTool(r.b, "ParecodeEdit", `{"undo":"`+id+`"}`)
	}
	if !maps.Equal(r.hashFiles(), r.baselineHashes) {
		r.b.Fatalf("undo did not restore the files after %v", accepted)
	}
	switch {
	case len(newErrors) == 0:
	case len(accepted) > 1:
		r.checkBatch(accepted[:len(accepted)/2])
		r.checkBatch(accepted[len(accepted)/2:])
	default:
		r.brokenCount++
		r.b.Fail()
		fmt.Printf("BROKEN %v:\n  %.600s\n", accepted, strings.Join(newErrors, "\n  "))
	}
}

func (r *refactoringRun) reportMetrics(editCount int) {
	slices.Sort(r.durations)
	fmt.Printf("%s: %d edits, %d broke the build, median %v; rejected: %v\n",
		r.b.Name(), editCount, r.brokenCount, r.durations[len(r.durations)/2].Round(time.Millisecond), r.rejectionCounts)
}

// shuffleDeclarations returns, in seeded random order, the declarations whose name
// appears more than once and that the language does not call implicitly.
func (r repository) shuffleDeclarations() []symbol.Declaration {
	declarations, hitCounts := r.listDeclarations()
	declarations = slices.DeleteFunc(declarations, func(d symbol.Declaration) bool {
		isEntryPoint := symbol.DetectLanguage(d.File.Name) == symbol.Go && (d.Decl.Name == "main" || d.Decl.Name == "init")
		return hitCounts[d.Text()] < 2 || isImplicitName(d.Text()) || isEntryPoint
	})
	random := rand.New(rand.NewPCG(3, 4))
	random.Shuffle(len(declarations), func(i, j int) { declarations[i], declarations[j] = declarations[j], declarations[i] })
	return declarations
}

func newSampledEdit(declaration symbol.Declaration, arguments map[string]any) sampledEdit {
	arguments["file"] = declaration.Selector()
	// A member comes before its type, whose name is in its selector.
	return sampledEdit{arguments: arguments, subject: declaration.Text(), priority: strings.Count(declaration.Decl.Name, ".")}
}

func listRenames(r repository) []sampledEdit {
	var edits []sampledEdit
	for _, declaration := range r.shuffleDeclarations() {
		edits = append(edits, newSampledEdit(declaration, map[string]any{"rename": declaration.Text() + "Renamed"}))
	}
	return edits
}

var (
	receiverParameter = regexp.MustCompile(`^\s*(self|cls|this)\b[^,]*,?`)
	// twoParameters matches two required parameters, which the language lets change positions.
	twoParameters   = regexp.MustCompile(`^[^,\[<({=?*]+,\s*\w(?:[^,=?.]|\.\w)*(?:,|$)`)
	addedParameters = map[string]string{".go": "added int", ".ts": "added: number", ".tsx": "added: number", ".py": "added: int"}
)

func listConstructorChanges(r repository) []sampledEdit {
	declarations, _ := r.listDeclarations()
	edits := listArgumentChanges(slices.DeleteFunc(declarations, func(d symbol.Declaration) bool { return d.Text() != "__init__" && d.Text() != "constructor" }))
	for i := range edits {
		edits[i].subject = edits[i].arguments["file"].(string)
	}
	return edits
}

// listArgumentChanges swaps the first two parameters of a function if both are required, or else adds one.
func listArgumentChanges(declarations []symbol.Declaration) []sampledEdit {
	var edits []sampledEdit
	for _, declaration := range declarations {
		file := declaration.File
		tokens := outline.Tokenize(file.Name, file.Content)
		opener := slices.IndexFunc(tokens, func(t outline.Token) bool { return int(t.Start) == declaration.End && t.Kind == '(' })
		if opener < 2 || string(file.Content[tokens[opener-2].Start:tokens[opener-2].End]) == "class" {
			continue
		}
		parameters := receiverParameter.ReplaceAllString(string(file.Content[tokens[opener].End:tokens[tokens[opener].PairIndex].Start]), "")
		arguments := map[string]any{"arguments": "$2, $1, $*"}
		if !twoParameters.MatchString(parameters) {
			arguments = map[string]any{"arguments": "0, $*", "parameters": cmp.Or(addedParameters[filepath.Ext(file.Name)], "added") + ", " + parameters}
		}
		edits = append(edits, newSampledEdit(declaration, arguments))
	}
	return edits
}
