#include "vm/builtin.h"

#include "vm/vm.h"

#include <algorithm>

namespace ash {

std::vector<BuiltinTopic> topicsOf(std::span<const BuiltinGroup> groups) {
    std::vector<BuiltinTopic> topics;
    for (const BuiltinGroup& group : groups) {
        for (const Builtin& builtin : group.builtins) {
            if (builtin.isPrivate())
                continue;
            auto topic = std::ranges::find(topics, std::string_view(group.title), &BuiltinTopic::title);
            if (topic == topics.end())
                topic = topics.insert(topic, {group.title, {}});
            topic->builtins.push_back(&builtin);
        }
    }
    return topics;
}

Value callAshBuiltin(const BuiltinCall& call) {
    if (!call.checkArity())
        return Value::failed();
    Vm& vm = call.vm;
    Prototype* body = vm.program.bodyOf(call.builtin);
    if (!body)
        return call.fail("it has not been compiled, since no script names it");
    Value* const registers = vm.top + 1;
    if (!vm.stack.reach(registers + body->registers) || isBelow(vm.stackFloor))
        return vm.raiseStackOverflow();
    std::fill(std::ranges::copy(call.args, registers).out, registers + body->arity, Value::none());
    return vm.enter(*body, registers);
}

} // namespace ash
