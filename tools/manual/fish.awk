END {
    for (n = 1; n <= commandCount; ++n)
        print "complete -c " program " -n __fish_use_subcommand -f -a " commands[n] " -d " inSingleQuotes(summary[commands[n]])
    for (i = 1; i <= entryCount; ++i) {
        count = split(flags[i], list, " ")
        if (count == 0)
            continue
        line = "complete -c " program (owner[i] == "" ? "" : " -n '__fish_seen_subcommand_from " owner[i] "'")
        for (f = 1; f <= count; ++f)
            line = line (list[f] ~ /^--/ ? " -l " substr(list[f], 3) : (length(list[f]) == 2 ? " -s " : " -o ") substr(list[f], 2))
        if (takesValue(i))
            line = line (takesPath(i) ? " -r" : " -x") (choices[i] == "" ? "" : " -a " inSingleQuotes(choices[i]))
        print line " -d " inSingleQuotes(meaning[i])
    }
}
