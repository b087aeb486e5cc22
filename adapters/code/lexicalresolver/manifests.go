package lexicalresolver

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/parecode/parecode/domain/code/imports"
)

// maxExtendsDepth bounds a chain of tsconfig files that extend each other.
const maxExtendsDepth = 8

// packageManifest is a package.json of the workspace. It is zero for a dependency.
type packageManifest struct {
	directory string
	document  gjson.Result
}

// readJSON accepts comments. The result is empty for a missing or malformed file.
func (l *moduleLocator) readJSON(filePath string) gjson.Result {
	if !l.hasFile(filePath) {
		return gjson.Result{}
	}
	file, err := l.sources.ReadFile(filePath)
	if err != nil {
		return gjson.Result{}
	}
	standard, err := hujson.Standardize(slices.Concat(file.Content, []byte("\n")))
	if err != nil {
		return gjson.Result{}
	}
	return gjson.ParseBytes(standard)
}

// readPackages returns the workspace's packages and their dependencies, by name.
func (l *moduleLocator) readPackages() map[string]packageManifest {
	packages := map[string]packageManifest{}
	for _, file := range l.listFiles() {
		if path.Base(file) != "package.json" {
			continue
		}
		document := l.readJSON(file)
		packages[document.Get("name").Str] = packageManifest{directory: path.Dir(file), document: document}
		for _, section := range []string{"dependencies", "devDependencies", "peerDependencies", "optionalDependencies"} {
			for name, version := range document.Get(section).Map() {
				protocol, _, _ := strings.Cut(version.Str, ":")
				if _, isKnown := packages[name]; !isKnown && protocol != "workspace" && protocol != "file" && protocol != "link" {
					packages[name] = packageManifest{}
				}
			}
		}
	}
	return packages
}

// listTargets returns the paths in a value of "exports" or "imports", under any
// condition. The probable source of a built file comes before it.
func listTargets(directory string, entry gjson.Result) []string {
	if entry.Type == gjson.String {
		var targets []string
		for _, target := range imports.ListSourcePaths(entry.Str) {
			targets = append(targets, path.Join(directory, target))
		}
		return targets
	}
	var targets []string
	if entry.IsObject() || entry.IsArray() {
		for _, nested := range entry.ForEach {
			targets = append(targets, listTargets(directory, nested)...)
		}
	}
	return targets
}

// listCandidates returns the files that subpath, such as "." or "./a", can name.
func (m packageManifest) listCandidates(subpath string) []string {
	mapping := imports.PathMapping{Paths: map[string][]string{}}
	exports := m.document.Get("exports")
	for pattern, entry := range exports.Map() {
		if strings.HasPrefix(pattern, ".") {
			mapping.Paths[pattern] = listTargets(m.directory, entry)
		}
	}
	if len(mapping.Paths) == 0 {
		mapping.Paths["."] = listTargets(m.directory, m.document.Get("[exports,source,types,module,main]"))
	}
	return slices.Concat(
		mapping.ListCandidates(subpath),
		imports.ListJavaScriptCandidates(m.directory+"/src", subpath),
		imports.ListJavaScriptCandidates(m.directory, subpath),
	)
}

// readMapping returns the path aliases that the configuration files in directory define.
func (l *moduleLocator) readMapping(directory string) imports.PathMapping {
	mapping, isKnown := l.mappings[directory]
	if isKnown {
		return mapping
	}
	mapping.Paths = map[string][]string{}
	for _, name := range []string{"jsconfig.json", "tsconfig.app.json", "tsconfig.json"} {
		l.addCompilerOptions(&mapping, path.Join(directory, name), maxExtendsDepth)
	}
	for pattern, entry := range l.readJSON(path.Join(directory, "package.json")).Get("imports").Map() {
		mapping.Paths[pattern] = listTargets(directory, entry)
	}
	l.mappings[directory] = mapping
	return mapping
}

func (l *moduleLocator) addCompilerOptions(mapping *imports.PathMapping, configPath string, depth int) {
	config := l.readJSON(configPath)
	directory := path.Dir(configPath)
	bases := config.Get("extends").Array()
	for _, base := range bases {
		if imports.IsRelative(base.Str) && depth >= len(bases) {
			l.addCompilerOptions(mapping, path.Join(directory, strings.TrimSuffix(base.Str, ".json")+".json"), depth/len(bases)-1)
		}
	}
	if baseURL := config.Get("compilerOptions.baseUrl"); baseURL.Exists() {
		mapping.BaseURL = path.Join(directory, baseURL.Str)
	}
	for pattern, targets := range config.Get("compilerOptions.paths").Map() {
		mapping.Paths[pattern] = nil
		for _, target := range targets.Array() {
			mapping.Paths[pattern] = append(mapping.Paths[pattern], path.Join(cmp.Or(mapping.BaseURL, directory), target.Str))
		}
	}
}
