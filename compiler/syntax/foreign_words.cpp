#include "compiler/syntax/foreign_words.h"

namespace ash {

namespace {

constexpr ForeignWord kForeignWords[] = {
    {"if", "given", true},
    {"else", "otherwise", true},
    {"elif", "otherwise given", true},
    {"elseif", "otherwise given", true},
    {"while", "during", true},
    {"for", "each", true},
    {"foreach", "each", true},
    {"return", "yield", true},
    {"break", "stop", true},
    {"continue", "next", true},
    {"function", "forge", true},
    {"def", "forge", true},
    {"fn", "forge", true},
    {"func", "forge", true},
    {"lambda", "forge", false},
    {"let", "local", true},
    {"var", "local", true},
    {"const", "local", true},
    {"print", "say", true},
    {"println", "say", true},
    {"printf", "say", true},
    {"echo", "say", true},
    {"puts", "say", true},
    {"console", "say", false},
    {"try", "attempt", true},
    {"catch", "handle", true},
    {"except", "handle", true},
    {"throw", "raise", true},
    {"import", "@import", true},
    {"require", "@import", true},
    {"true", "yes", false},
    {"True", "yes", false},
    {"false", "no", false},
    {"False", "no", false},
    {"null", "none", false},
    {"nil", "none", false},
    {"None", "none", false},
    {"undefined", "none", false},
    {"append", "push", false},
    {"length", "len", false},
    {"size", "len", false},
    {"int", "floor", false},
    {"float", "num", false},
    {"tostring", "str", false},
    {"tonumber", "num", false},
    {"typeof", "type", false},
    {"rand", "random", false},
    {"randn", "random_normal", false},
    {"rnorm", "random_normal", false},
    {"randint", "random_int", false},
    {"ln", "log", false},
    {"matmul", "matrix_mul", false},
    {"cov", "covariance", false},
    {"quit", "exit", false},
};

} // namespace

const ForeignWord* findForeignWord(std::string_view word) {
    for (const ForeignWord& foreign : kForeignWords)
        if (foreign.word == word)
            return &foreign;
    return nullptr;
}

} // namespace ash
