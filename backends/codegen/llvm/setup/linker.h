#pragma once

#include <llvm-c/LLJIT.h>

#include <string_view>

namespace pyre::codegen {

// Links object files into this process through ORC. Their code goes with it. Throws std::runtime_error.
class Linker {
public:
    Linker();
    ~Linker();
    Linker(const Linker&) = delete;
    Linker& operator=(const Linker&) = delete;

    // For the objects to call.
    void define(const char* name, const void* address);

    void add(std::string_view object);
    void* find(const char* name);

private:
    LLVMOrcLLJITRef jit = nullptr;
};

} // namespace pyre::codegen
