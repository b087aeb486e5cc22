package redact

import (
	"path"
	"slices"
	"strings"
)

// passwordFlags maps a command to the short flag that takes its password.
var passwordFlags = map[string]string{
	"mysql": "-p", "mysqldump": "-p", "mysqladmin": "-p", "mysqlimport": "-p", "mariadb": "-p", "mariadb-dump": "-p", "7z": "-p",
	"mongo": "-p", "mongosh": "-p", "mongodump": "-p", "mongorestore": "-p", "sshpass": "-p", "login": "-p",
	"redis-cli": "-a", "valkey-cli": "-a", "sqlcmd": "-P", "bcp": "-P", "zip": "-P", "unzip": "-P", "mosquitto_pub": "-P", //nolint:misspell // The MQTT client is spelled so.
	"ldapsearch": "-w", "ldapmodify": "-w", "ldapadd": "-w",
}

// argumentDelimiters separate the arguments of a command line, also when it is printed as
// a list.
const argumentDelimiters = " \t,'\"[]\\"

func getCommandName(argument string) string { return strings.TrimSuffix(path.Base(argument), ".exe") }

// findCommandPassword finds the password of the flag that starts the word input[i:j].
func findCommandPassword(input string, i, j int) (byteRange, bool) {
	flag := input[i : i+len("-p")]
	isKeytoolFlag := slices.Contains([]string{"-storepass", "-keypass", "-passin", "-passout"}, input[i:j])
	command := findCommand(input[max(0, i-maxLookahead):i])
	if !isKeytoolFlag && passwordFlags[command] != flag {
		return byteRange{}, false
	}
	start := i + len(flag)
	if isKeytoolFlag {
		start = j
	}
	rest := input[start:]
	switch {
	case start < j || strings.IndexAny(rest, argumentDelimiters) != 0:
		return byteRange{start, skipWhile(input, start, func(c byte) bool { return c > ' ' && c != '"' && c != '\'' })}, rest != "" && rest[0] > ' '
	case strings.HasPrefix(rest, "', ") || strings.HasPrefix(rest, `",`): // The next element of a list.
		start = skipWithinLookahead(input, start+len(`",`), matchAnyByte(" "))
	case rest[0] == ' ':
		start++
	}
	// With a separate argument, MySQL's clients prompt, and that argument is the database.
	isPrompting := start > j && (strings.HasPrefix(command, "mysql") || strings.HasPrefix(command, "mariadb"))
	if isPrompting || strings.HasPrefix(input[start:], "-") {
		return byteRange{}, false
	}
	value, _ := findDelimitedValue(input[start:])
	return byteRange{start + value.start, start + value.end}, passwordSecret.shouldMask(input[start+value.start : start+value.end])
}

// findCommand returns the last key of passwordFlags in the command line that before ends
// with, or "".
func findCommand(before string) string {
	before = before[strings.LastIndexAny(before, "\n|;&")+1:]
	arguments := strings.FieldsFunc(before, func(r rune) bool { return strings.ContainsRune(argumentDelimiters, r) })
	for _, argument := range slices.Backward(arguments) {
		if name := getCommandName(argument); passwordFlags[name] != "" {
			return name
		}
		if argument == "ssh" || argument == "scp" {
			break // Its -p is a port, even after sshpass.
		}
	}
	return ""
}

// findLoginPassword finds the password in the first argument after input[j] that consists
// of a user name, separator and a password.
func findLoginPassword(input string, j int, separator string) (byteRange, bool) {
	line := takePrefix(input, j+maxLookahead)
	for start := j; start < len(line) && line[start] == ' '; {
		nameEnd := skipWhile(line, start+1, isNameByte)
		if nameEnd > start+1 && strings.HasPrefix(line[nameEnd:], separator) {
			value := findRangeUntil(input, nameEnd+1, "@ \r\n\"'")
			return value, value.end > value.start
		}
		start = findRangeUntil(line, start+1, " \n").end
	}
	return byteRange{}, false
}
