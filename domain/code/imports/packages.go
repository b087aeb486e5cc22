package imports

import (
	"path"
	"slices"
	"strings"
)

var (
	nodeModules = strings.Fields(`assert async_hooks buffer child_process cluster console crypto dgram dns events fs http http2 https
		module net os path perf_hooks process querystring readline stream string_decoder timers tls tty url util v8 vm worker_threads zlib`)
	pythonModules = strings.Fields(`_thread abc aifc annotationlib argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii bisect
		builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall compression
		concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime dbm decimal difflib
		dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib
		functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http imaplib imghdr imp
		importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math
		mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator
		optparse os ossaudiodev parser pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint
		profile pstats pty pwd py_compile pyclbr pydoc pyexpat queue quopri random re readline reprlib resource rlcompleter runpy
		sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3
		sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau symtable sys sysconfig
		syslog tabnanny tarfile telnetlib tempfile termios textwrap threading time timeit tkinter token tokenize tomllib trace
		traceback tracemalloc tty turtle types typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser
		winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`)
	outputDirectories = []string{"dist", "lib", "build", "out", "esm", "cjs", "types"}
)

// SplitPackageName splits a bare JavaScript specifier into a package name and a
// subpath, which is "." or starts with "./".
func SplitPackageName(specifier string) (name, subpath string) {
	partCount := 1
	if strings.HasPrefix(specifier, "@") {
		partCount = 2
	}
	parts := strings.Split(specifier, "/")
	name = strings.Join(parts[:min(partCount, len(parts))], "/")
	return name, "." + specifier[len(name):]
}

// GuessGoPackageStem returns the last element of a Go import path without a "go-"
// prefix or a suffix such as ".v3" or ".go". unversionedPath has no major version
// element. The result may contain hyphens.
func GuessGoPackageStem(unversionedPath string) string {
	stem, _, _ := strings.Cut(strings.TrimPrefix(path.Base(unversionedPath), "go-"), ".")
	return stem
}

// IsRuntimeModule reports whether a JavaScript package name is built into a
// runtime, or has a scheme such as "node:" or "https:".
func IsRuntimeModule(name string) bool {
	return strings.Contains(name, ":") || slices.Contains(nodeModules, name)
}

// IsPythonStandardModule reports whether name is a top-level module of the standard library.
func IsPythonStandardModule(name string) bool { return slices.Contains(pythonModules, name) }

// ListSourcePaths returns an entry point of a package.json, preceded by its
// probable source under "src" if it is in a build output directory.
func ListSourcePaths(entryPoint string) []string {
	parts := strings.Split(path.Clean(entryPoint), "/")
	first := slices.IndexFunc(parts, func(part string) bool { return !slices.Contains(outputDirectories, part) })
	if first <= 0 {
		return []string{entryPoint}
	}
	source := path.Join("src", path.Join(parts[first:]...))
	stem := strings.TrimSuffix(strings.TrimSuffix(source, path.Ext(source)), ".d")
	return []string{stem, entryPoint}
}
