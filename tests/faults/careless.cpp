// A program that mishandles a failed read in the way that its argument names, for the bench to notice.
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <string_view>
#include <unistd.h>

int main(int, char** argv) {
    const std::string_view sin = argv[1];
    const int file = open("main.ash", O_RDONLY);
    if (file < 0)
        return std::fputs("error: cannot open\n", stderr) < 0 ? 2 : 1;
    void* buffer = std::malloc(64);
    const bool failed = read(file, buffer, 1) < 0;
    if (!failed || sin != "block")
        std::free(buffer);
    if (!failed || sin != "descriptor")
        close(file);
    if (failed && sin == "draft")
        close(creat("draft", 0600)); // NOLINT(clang-analyzer-unix.Malloc): on purpose
    if (failed && sin == "crash")
        _exit(3);
    std::puts(failed && sin == "answer" ? "wrong" : "right"); // NOLINT(clang-analyzer-unix.Malloc): likewise
}
