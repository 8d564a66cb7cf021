function inBrackets(text) {
    gsub(/\[/, "(", text)
    gsub(/\]/, ")", text)
    return "[" text "]"
}

function printSpecs(command, indent,    i, list, count, f, action) {
    for (i = 1; i <= entryCount; ++i) {
        if (owner[i] != command && owner[i] != "")
            continue
        action = ":value:" (choices[i] != "" ? "(" choices[i] ")" : takesPath(i) ? "_files" : " ")
        count = split(flags[i], list, " ")
        for (f = 1; f <= count; ++f)
            print indent inSingleQuotes(list[f] (joined[i] ? "=-" : "") inBrackets(meaning[i]) (takesValue(i) ? action : "")) " \\"
    }
}

END {
    print "#compdef " program
    print ""
    print "local -a operands=(${words[2,CURRENT-1]:#-*})"
    print "case $operands[1] in"
    for (n = 1; n <= commandCount; ++n) {
        print commands[n] ")"
        print "    _arguments \\"
        printSpecs(commands[n], "        ")
        print "        '*:file:_files'"
        print "    ;;"
        names = names (n > 1 ? " " : "") commands[n]
    }
    print "*)"
    print "    _arguments \\"
    printSpecs("", "        ")
    print "        " (commandCount > 0 ? inSingleQuotes("1:command:(" names ")") : "'*:file:_files'")
    print "    ;;"
    print "esac"
}
