# Where nothing is offered, bash completes a path.

function printCases(command,    i, pattern, all) {
    print "        case $option in"
    for (i = 1; i <= entryCount; ++i) {
        if (flags[i] == "" || (owner[i] != command && owner[i] != ""))
            continue
        all = all " " flags[i] (joined[i] ? "=" : "")
        pattern = flags[i]
        gsub(/ /, " | ", pattern)
        if (takesValue(i))
            print "        " pattern ") words=" inSingleQuotes(choices[i]) " ;;"
    }
    print "        *) if [[ $word == -* ]]; then words=" inSingleQuotes(substr(all, 2)) "; else words=$operands; fi ;;"
    print "        esac"
}

END {
    for (n = 1; n <= commandCount; ++n)
        names = names (n > 1 ? " " : "") commands[n]
    print "_" program "() {"
    print "    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} command= operands= words= i"
    print "    # bash makes three words of --name=value."
    print "    [[ $word == = ]] && word="
    print "    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}"
    print "    for ((i = COMP_CWORD - 1; i > 0; --i)); do"
    print "        [[ ${COMP_WORDS[i]} == -* ]] || command=${COMP_WORDS[i]}"
    print "    done"
    print "    case $command in"
    for (n = 1; n <= commandCount; ++n) {
        print "    " commands[n] ")"
        printCases(commands[n])
        print "        ;;"
    }
    print "    *)"
    print "        operands=" inSingleQuotes(names)
    printCases("")
    print "        ;;"
    print "    esac"
    print "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")"
    print "    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null"
    print "    return 0"
    print "}"
    print "complete -o default -F _" program " " program
}
