// A script in a VM of libash, as a C program would hold it.
#pragma once

#include <ash.h>
#include <catch2/catch.hpp>

#include <stdexcept>
#include <string>
#include <vector>

namespace test {

using Catch::Matchers::Contains;

// It throws rather than asserts, since Catch2's assertions are for one thread.
struct Loaded {
    explicit Loaded(const std::string& text, bool interactive = false) {
        ash_options options{};
        options.size = sizeof options;
        options.interactive = interactive ? 1 : 0;
        options.user = this;
        options.write = [](void* self, int stream, const char* bytes, size_t length) {
            (stream == 1 ? static_cast<Loaded*>(self)->out : static_cast<Loaded*>(self)->err)
                .append(bytes, length);
        };
        must(ash_open(&options, &vm));
        status = load(text);
    }
    ~Loaded() { ash_close(vm); }
    Loaded(const Loaded&) = delete;
    Loaded& operator=(const Loaded&) = delete;

    std::string error() const { return ash_error_message(vm); }

    void must(ash_status outcome) const {
        if (outcome != ASH_OK)
            throw std::runtime_error(error());
    }

    ash_status load(const std::string& text, ash_value* echo = nullptr) const {
        return ash_load_text(vm, "t.ash", text.data(), text.size(), echo);
    }

    ash_value get(const char* name) const {
        ash_value value{};
        must(ash_get(vm, name, &value));
        return value;
    }

    ash_status tryCall(const char* name, const std::vector<ash_value>& arguments = {},
                       ash_value* result = nullptr) const {
        const ash_value function = get(name);
        const ash_status outcome = ash_call(vm, function, arguments.data(), arguments.size(), result);
        ash_release(vm, function);
        return outcome;
    }

    ash_value call(const char* name, const std::vector<ash_value>& arguments = {}) const {
        ash_value result{};
        must(tryCall(name, arguments, &result));
        return result;
    }

    ash_value string(const std::string& text) const {
        ash_value value{};
        must(ash_new_string(vm, text.data(), text.size(), &value));
        return value;
    }

    std::string textOf(ash_value value) const { return {ash_bytes(vm, value), ash_length(vm, value)}; }

    ash_value function(ash_callback callback, void* user = nullptr, void (*release)(void*) = nullptr) const {
        ash_value value{};
        must(ash_new_function(vm, callback, user, release, &value));
        return value;
    }

    ash_vm* vm = nullptr;
    ash_status status = ASH_OK; // of the first load
    std::string out;
    std::string err;
};

} // namespace test
