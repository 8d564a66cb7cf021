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

// Takes the place of standard output and standard error, for a program that embeds Ash.
class OutputSink {
public:
    enum class Stream { Output, Error };

    virtual int write(Stream stream, std::string_view text) = 0;
    virtual void noteSaved(const std::string& path) = 0;

protected:
    ~OutputSink() = default;
};

// Buffered, except that a terminal or a sink sees each write at once.
class Output {
public:
    explicit Output(int descriptor);

    void redirect(OutputSink& to);

    int write(std::string_view text);
    int writeLine(std::string_view text);

    // What cannot be written is dropped, so that one fault is reported once.
    int flush();

    // To standard error, at once.
    int writeError(std::string_view text) const;

    // The script has saved a whole file.
    void noteSaved(const std::string& path) const;

private:
    int send(std::string_view text) const;
    int append(std::string_view text, std::string_view ending);

    int descriptor;
    bool unbuffered;
    OutputSink* sink = nullptr;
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
