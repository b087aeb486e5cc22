package symbol

import (
	"go/token"
	"path"
	"strings"
)

// Language identifies the files whose code can refer to each other's symbols.
type Language string

// The languages that have rules of their own. Any other is named by its extension.
const (
	Go         Language = "go"
	JavaScript Language = "js" // with TypeScript, Vue and Svelte
	Python     Language = "py"
)

// DetectLanguage classifies a file by the extension of its name.
func DetectLanguage(fileName string) Language {
	extension := strings.ToLower(strings.TrimPrefix(path.Ext(fileName), "."))
	switch extension {
	case "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro":
		return JavaScript
	case "pyi", "pyw", "ipynb":
		return Python
	case "kt", "kts", "scala", "groovy":
		return "java"
	case "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "m", "mm", "cu", "cuh", "inl":
		return "c"
	case "bash", "zsh":
		return "sh"
	}
	return Language(extension)
}

// IsVisibleIn reports whether code in file can refer to the declaration. It is
// false only where the language rules that out without any resolution.
func (d Declaration) IsVisibleIn(file *File) bool {
	language := DetectLanguage(d.File.Name)
	if language == Go && !token.IsExported(d.Text()) && path.Dir(d.File.Name) != path.Dir(file.Name) {
		return false
	}
	return language == DetectLanguage(file.Name)
}
