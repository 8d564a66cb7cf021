#include "tests/simulated_cuda/ptx/statement.h"

#include <algorithm>
#include <utility>

namespace sim::ptx {

Statement::Statement(std::string_view name, Tokens& tokens, Scope& scope, uint64_t target)
    : scope(scope), target(target), opcode(name.substr(0, name.find('.'))) {
    for (name.remove_prefix(opcode.size()); !name.empty(); name.remove_prefix(modifiers.back().size() + 1))
        modifiers.push_back(name.substr(1, name.find('.', 1) - 1));
    if (tokens.accept(";"))
        return;
    do
        operands.push_back(readOperand(tokens));
    while (tokens.accept(","));
    tokens.expect(";");
}

Statement::Operand Statement::readOperand(Tokens& tokens) {
    Operand operand;
    if (tokens.accept("{")) {
        operand.form = Operand::Vector;
        do
            operand.words.push_back(tokens.next());
        while (tokens.accept(","));
        tokens.expect("}");
    } else if (tokens.accept("[")) {
        operand.form = Operand::Bracketed;
        operand.words.push_back(tokens.next());
        if (tokens.accept("+") || isNumber(tokens.peek()))
            operand.offset = tokens.number();
        tokens.expect("]");
    } else {
        operand.negated = tokens.accept("!");
        operand.words.push_back(tokens.next());
        if (tokens.accept("|"))
            operand.second = tokens.next();
    }
    return operand;
}

bool Statement::take(std::string_view modifier) {
    const auto found = std::find(modifiers.begin(), modifiers.end(), modifier);
    if (found == modifiers.end())
        return false;
    modifiers.erase(found);
    return true;
}

void Statement::need(std::string_view modifier) {
    if (!take(modifier))
        refuse("only the form with ." + std::string(modifier) + " is simulated");
}

std::string_view Statement::takeAny(std::initializer_list<std::string_view> choices) {
    for (const std::string_view choice : choices) {
        if (take(choice))
            return choice;
    }
    return {};
}

Type Statement::takeType() {
    for (const std::string_view modifier : modifiers) {
        if (const auto type = Type::named(modifier)) {
            take(modifier);
            return *type;
        }
    }
    refuse("its type is missing or not simulated");
}

void Statement::needTarget(uint64_t capability) const {
    if (target < capability)
        refuse("it needs .target sm_" + std::to_string(capability));
}

const Statement::Operand& Statement::nextOperand(Operand::Form form) {
    if (!hasOperand() || operands[taken].form != form || operands[taken].negated)
        refuse("operand " + std::to_string(taken + 1) + " is missing or has the wrong form");
    return operands[taken++];
}

const Statement::Operand& Statement::nextList() {
    return nextOperand(hasVectorOperand(0) ? Operand::Vector : Operand::Plain);
}

bool Statement::hasVectorOperand(size_t ahead) const {
    return taken + ahead < operands.size() && operands[taken + ahead].form == Operand::Vector;
}

Register Statement::registerOf(std::string_view name) {
    if (name == "_")
        return {scope.scratch(), {}};
    if (const auto found = scope.findRegister(name))
        return *found;
    refuse("no register '" + std::string(name) + "' is declared");
}

Slot Statement::valueOf(std::string_view text, Type type) {
    if (!isNumber(text))
        return scope.valueOf(text);
    const int letter = text.size() > 2 && text[0] == '0' ? text[1] | ' ' : 0;
    const unsigned floatBits = letter == 'f' ? 32 : letter == 'd' ? 64 : 0;
    if ((floatBits != 0 || type.kind == Type::Float) && floatBits != type.bits)
        refuse("the literal " + std::string(text) + " is not of the instruction's type");
    const uint64_t value = numberOf(text);
    return scope.constant(type.kind == Type::Predicate ? value != 0 : type.truncate(value));
}

Register Statement::resultRegister() {
    return registerOf(word());
}

Slot Statement::source(Type type) {
    return valueOf(word(), type);
}

std::vector<Register> Statement::results() {
    std::vector<Register> registers;
    for (const std::string_view name : nextList().words)
        registers.push_back(registerOf(name));
    return registers;
}

std::vector<Slot> Statement::sources(Type type) {
    std::vector<Slot> slots;
    for (const std::string_view text : nextList().words)
        slots.push_back(valueOf(text, type));
    return slots;
}

Address Statement::address() {
    const Operand& operand = nextOperand(Operand::Bracketed);
    return {valueOf(operand.words[0], {}), operand.offset};
}

std::string_view Statement::word() {
    return nextOperand(Operand::Plain).words[0];
}

Slot Statement::secondResult() {
    const std::string_view name = std::exchange(operands[taken - 1].second, {});
    return name.empty() ? kNoSlot : registerOf(name).slot;
}

bool Statement::takeNegation() {
    return hasOperand() && std::exchange(operands[taken].negated, false);
}

void Statement::finish() const {
    if (!modifiers.empty())
        refuse("the modifier ." + std::string(modifiers[0]) + " is not simulated");
    if (hasOperand() ||
        std::ranges::any_of(operands, [](const Operand& each) { return !each.second.empty(); }))
        refuse("it has more operands than are simulated");
}

} // namespace sim::ptx
