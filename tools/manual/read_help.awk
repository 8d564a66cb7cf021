# Reads a program's --help, and then that of each command after a line "== COMMAND".
#
# commands[1..commandCount] and summary[name] are the commands. Entry i, up to entryCount, is a line such as
# "  -o, --output OUT   where to write": owner[i] is its command or "", flags[i] its flags between spaces,
# value[i] what they take, choices[i] the words that it may be, and meaning[i] the rest. An entry without
# flags is an operand.

function readTerm(i, term,    words, count, w, word) {
    sub(/ +(Excludes:|Needs:|REQUIRED).*/, "", term)
    if (match(term, /\{[^}]*\}/) || match(term, /[a-z]+(\|[a-z]+)+/)) {
        choices[i] = substr(term, RSTART, RLENGTH)
        gsub(/[{}]/, "", choices[i])
        gsub(/[,|]/, " ", choices[i])
        term = substr(term, 1, RSTART - 1) "CHOICE" substr(term, RSTART + RLENGTH)
    }
    if (term !~ /^--?[A-Za-z]/) {
        sub(/ (TEXT|U?INT|FLOAT)[^ ]*/, "", term)
        value[i] = term
        return
    }
    joined[i] = term ~ /^[^ ]*=/
    count = split(term, words, /[ ,=]+/)
    for (w = 1; w <= count; ++w) {
        word = words[w]
        if (word ~ /^-/)
            flags[i] = flags[i] (flags[i] == "" ? "" : " ") word
        else
            value[i] = value[i] (value[i] == "" ? "" : " ") word
    }
}

# Whether the value is best completed as a path.
function takesPath(i) {
    return value[i] ~ /^(OUT|DIR|FILE|PATH|FOLDER)/
}

# "--test [DIR...]" is followed by operands, and takes no value itself.
function takesValue(i) {
    return value[i] != "" && value[i] !~ /^\[/
}

function inSingleQuotes(text,    parts, count, p, result) {
    count = split(text, parts, "'")
    result = parts[1]
    for (p = 2; p <= count; ++p)
        result = result "'\"'\"'" parts[p]
    return "'" result "'"
}

/^== / { command = $2; section = ""; next }

/^[A-Z][A-Za-z ]*:$/ { section = $0; next }

/^   +[^ ]/ {
    sub(/^ +/, "")
    if (section == "Subcommands:")
        summary[commands[commandCount]] = summary[commands[commandCount]] " " $0
    else
        meaning[entryCount] = meaning[entryCount] (meaning[entryCount] == "" ? "" : " ") $0
    next
}

/^  [^ ]/ {
    term = substr($0, 3)
    rest = ""
    if (match(term, /  +/)) {
        rest = substr(term, RSTART + RLENGTH)
        term = substr(term, 1, RSTART - 1)
    }
    if (section == "Subcommands:") {
        commands[++commandCount] = term
        summary[term] = rest
    } else if (command == "" || term !~ /--help/) {
        owner[++entryCount] = command
        meaning[entryCount] = rest
        readTerm(entryCount, term)
    }
}
