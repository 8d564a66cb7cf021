# Fills in the template that the variable TEMPLATE names.

function escaped(text,    result, c, letter) {
    for (c = 1; c <= length(text); ++c) {
        letter = substr(text, c, 1)
        result = result (letter == "\\" ? "\\e" : letter == "-" ? "\\-" : letter == "'" ? "\\(aq" : letter)
    }
    return result
}

function printEntries(command,    i, shown, list) {
    for (i = 1; i <= entryCount; ++i) {
        if (owner[i] != command)
            continue
        list = flags[i]
        gsub(/ /, ", ", list)
        shown = value[i]
        if (choices[i] != "" && flags[i] != "") {
            shown = choices[i]
            gsub(/ /, "|", shown)
        }
        sub(/:.*/, " (&)", shown)
        sub(/\(:/, "(", shown)
        print ".TP"
        print "\\fB" escaped(list) "\\fR" (list == "" || shown == "" ? "" : joined[i] ? "=" : " ") "\\fI" escaped(shown) "\\fR"
        print "\\&" escaped(meaning[i])
    }
}

END {
    while ((status = getline line < ENVIRON["TEMPLATE"]) > 0) {
        if (line == "@OPTIONS@") {
            printEntries("")
        } else if (line == "@COMMANDS@") {
            for (n = 1; n <= commandCount; ++n) {
                print ".SS " program " " escaped(commands[n])
                print "\\&" escaped(summary[commands[n]]) "."
                printEntries(commands[n])
            }
        } else {
            gsub(/@VERSION@/, version, line)
            print line
        }
    }
    exit status < 0
}
