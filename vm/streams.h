// Standard input and output, and whole files, straight on the system's calls. Failures are errno values;
// EINTR means that Ctrl-C was pressed.
#pragma once

#include <string>
#include <string_view>

namespace ash {

int writeAll(int descriptor, std::string_view bytes);

// Fails with EFBIG as soon as there is more than `mostBytes`.
int readAll(int descriptor, size_t mostBytes, std::string& contents);
int readWholeFile(const std::string& path, size_t mostBytes, std::string& contents);

// Buffered, except that a terminal sees each write at once.
class Output {
public:
    explicit Output(int descriptor);

    int write(std::string_view text);
    int writeLine(std::string_view text);

    // What cannot be written is dropped, so that one fault is reported once.
    int flush();

private:
    int append(std::string_view text, std::string_view ending);

    int descriptor;
    bool terminal;
    std::string pending;
};

// Shared by `input()` and a prompt that reads from a pipe, so that neither swallows the other's lines.
class Input {
public:
    enum class Result { Line, End, Interrupted };

    // Without its LF. A last line need not have one.
    Result readLine(std::string& line);

    // Whether reading would return without waiting.
    bool isReady() const;

private:
    std::string buffer;
    size_t consumed = 0;
};

} // namespace ash
