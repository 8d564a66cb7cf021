// Man pages and completions, against what each program says of itself.
#include "tests/install/elsewhere.h"

#include <set>
#include <sstream>

using namespace test;

namespace {

using Words = std::set<std::string>;

Words wordsIn(const std::string& text) {
    Words words;
    std::istringstream stream(text);
    for (std::string word; stream >> word;)
        words.insert(word.substr(0, word.find('=')));
    return words;
}

// "ashvm", "pyre", "pyre train" and so on.
std::vector<std::string> allCommands(const Elsewhere& home) {
    std::vector<std::string> commands = {"ashvm", "pyre"};
    if (fs::exists(program("kiln")))
        commands.emplace_back("kiln");
    for (const std::string& name : wordsIn(
             home.must(R"("$BUILD/bin/pyre" --help | sed '1,/^Subcommands/d' | grep -oP '^  \K[a-z-]+')")))
        commands.push_back("pyre " + name);
    REQUIRE(commands.size() > 8);
    return commands;
}

Words flagsOf(const Elsewhere& home, const std::string& command) {
    Words flags = wordsIn(
        home.must(R"("$BUILD"/bin/)" + command + R"( --help | grep -oP '(^  |(?<!^)\G, ?)\K--?\w[\w-]*')"));
    REQUIRE(flags.contains("--help"));
    return flags;
}

// What the shell offers at the end of the line.
Words offered(const Elsewhere& home, const std::string& shell, const std::string& line) {
    const std::string name = line.substr(0, line.find(' '));
    if (shell == "fish")
        return wordsIn(home.must("fish --no-config -c 'source $BUILD/share/fish/vendor_completions.d/" +
                                 name + ".fish; complete -C \"" + line + "\"' | cut -f 1 | sed 's/.*=//'"));
    if (shell == "bash")
        return wordsIn(home.must("source \"$BUILD/share/bash-completion/completions/" + name + "\"; line='" +
                                 line + R"('
            COMP_WORDS=(${line//=/ = }); [[ $line != *' ' ]] || COMP_WORDS+=(''); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            set +e; _)" + name + R"(; printf "%s\n" "${COMPREPLY[@]}")"));
    // zsh completes only at a terminal. There, compadd is made to write down its matches.
    home.write("setup.zsh", R"(
        fpath=($BUILD/share/zsh/site-functions $fpath); autoload -U compinit; compinit -u -D
        compadd() { local -a found; [[ $* == *-[OAD]\ * ]] || { builtin compadd -O found "$@"; print -l -- $found >>offered }; builtin compadd "$@" }
        finish() { zle expand-or-complete; BUFFER=exit; zle accept-line }; zle -N finish; bindkey '%' finish; LISTMAX=999)");
    return wordsIn(
        home.must(R"(: >offered; TERM=dumb timeout 60 zsh -f -c 'zmodload zsh/zpty; zpty z zsh -f -i
        zpty -w z "source setup.zsh; print re\ady"; zpty -r z seen "*ready*"; zpty -wn z "$1%"
        while zpty -r z seen; do :; done' zsh ')" +
                  line + "'; cat offered"));
}

void checkCompletions(const std::string& shell) {
    requireTool(shell);
    const Elsewhere home;
    for (const std::string& command : allCommands(home)) {
        // A terminal for each command would be slow.
        if (shell == "zsh" && command.starts_with("pyre ") && command != "pyre train")
            continue;
        const Words found = offered(home, shell, command + " -");
        for (const std::string& flag : flagsOf(home, command)) {
            CAPTURE(command, flag);
            CHECK(found.contains(flag));
        }
    }
    CHECK(offered(home, shell, "pyre tra") == Words{"train"});
    CHECK(offered(home, shell, "pyre train --level ") == Words{"quick", "normal", "deep"});
    CHECK(offered(home, shell, "ashvm --jit=a") == Words{"auto", "always"});
}

} // namespace

TEST_CASE("each man page is sound, and has every command and option") {
    requireTool("groff");
    const Elsewhere home;
    for (const std::string& command : allCommands(home)) {
        CAPTURE(command);
        const std::string name = command.substr(0, command.find(' '));
        const Outcome page = home.shell("groff -man -Tascii -P-cbou -ww -rHY=0 \"$BUILD/share/man/man1/" +
                                        name + ".1\" | tr , ' '");
        CHECK(page.status == 0);
        CHECK(page.err == ""); // NOLINT(readability-container-size-empty): shows the text
        const size_t section = page.out.find(command == name ? "\nOPTIONS\n" : "\n   " + command + "\n");
        REQUIRE(section != std::string::npos);
        const Words words =
            wordsIn(page.out.substr(section, page.out.find("\n   pyre ", section + 1) - section));
        for (const std::string& flag : flagsOf(home, command))
            if (command == name || (flag != "-h" && flag != "--help"))
                CHECK(words.contains(flag));
    }
}

TEST_CASE("bash completes every command and option") {
    checkCompletions("bash");
}

TEST_CASE("zsh completes commands and options") {
    checkCompletions("zsh");
}

TEST_CASE("fish completes every command and option") {
    checkCompletions("fish");
}
