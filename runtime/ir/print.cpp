#include "runtime/ir/print.h"

#include <algorithm>
#include <charconv>

namespace pyre::ir {

namespace {

std::string constantText(const Instruction& constant) {
    if (constant.type == Type::Truth)
        return constant.bits != 0 ? "yes" : "no";
    if (constant.type == Type::Whole)
        return std::to_string(static_cast<int64_t>(constant.bits));
    char digits[32];
    std::string text(digits, std::to_chars(digits, digits + sizeof digits, constant.real()).ptr);
    return text.find_first_of(".ein") == std::string::npos ? text + ".0" : text;
}

std::string nameOf(const Instruction& instruction) {
    if (instruction.op == Op::Math)
        return kMathFunctions[instruction.bits].name;
    if (instruction.op == Op::Draw)
        return kDistributions[instruction.bits].name;
    std::string name;
    for (const char* letter = infoOf(instruction.op).name; *letter != 0; ++letter) {
        if (!name.empty() && *letter <= 'Z')
            name += '_';
        name += static_cast<char>(*letter | 0x20);
    }
    if (instruction.op == Op::Table || instruction.op == Op::Array || instruction.op == Op::HandOver)
        name += " " + (instruction.op == Op::Array && instruction.bits == 0
                           ? "room"
                           : "#" + std::to_string(instruction.bits));
    return name;
}

} // namespace

Listing listingOf(const Kernel& kernel) {
    static constexpr const char* kTypes[] = {"", ": real", ": whole", ": truth"};
    Listing listing;
    std::vector<std::string> names(kernel.code.size());
    size_t named = 0;
    size_t depth = 0;
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        const Instruction& instruction = kernel.code[position];
        const Op op = instruction.op;
        if (op == Op::Constant) {
            names[position] = constantText(instruction);
            continue;
        }
        depth -= op == Op::End || op == Op::Else ? 1 : 0;
        std::string text(2 * depth, ' ');
        depth += opensRegion(op) || op == Op::Else ? 1 : 0;
        if (instruction.type != Type::None || op == Op::Array || op == Op::Block || op == Op::Loop) {
            names[position] = "%" + std::to_string(named++);
            text += names[position] + kTypes[static_cast<size_t>(instruction.type)] + " = ";
        }
        text += nameOf(instruction);
        for (size_t i = 0; i < instruction.operandCount(); ++i)
            text += (i == 0 ? " " : ", ") + names[instruction.operand(i)];
        listing.push_back({std::move(text), instruction.place});
    }
    return listing;
}

std::string print(const Kernel& kernel) {
    constexpr size_t kCommentColumn = 44;
    std::string whole;
    Place latest;
    for (auto& [text, place] : listingOf(kernel)) {
        if (place.line != 0 && place != latest) {
            text.resize(std::max(text.size() + 1, kCommentColumn), ' ');
            text += "; " + kernel.files[place.file] + ":" + std::to_string(place.line);
            latest = place;
        }
        whole += text + "\n";
    }
    return whole;
}

} // namespace pyre::ir
