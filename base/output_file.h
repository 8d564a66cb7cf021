// The one way to save a file: it is whole or absent, or still the old one, whatever ends the process.
//
// The contents go to a draft without a name in the same folder, which then takes the file's place. Where that
// would change more than the contents, or cannot be done, the finished draft is copied over the file by a
// process of its own, which outlives a kill of this one. A stream is simply written to.
#pragma once

#include "base/descriptor.h"
#include "base/destination.h"

namespace base {

struct SaveOptions {
    bool isPrivate = false;    // only its owner can read it, whatever the old file allowed
    bool onlyByRename = false; // no stream and no copying, at the price of hard links and the old owner
    bool isLocked = false; // nobody else is saving it, so a draft that a killed process left can be removed
    Cancellation cancel = nullptr;
};

// Each member gives an errno value, or 0. Without commit(), nothing has changed.
class OutputFile {
public:
    OutputFile() = default;
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    int open(Destination destination, SaveOptions options = {});
    int write(std::string_view bytes);
    int commit();

private:
    int openDraft();
    int resembleOldFile() const;
    int nameDraft();
    int copyOverFile() const;

    Destination to;
    SaveOptions options;
    Descriptor file;       // the draft, or the stream
    std::string draftPath; // once it has a name
    bool copies = false;
    uint64_t size = 0;
};

struct SaveFault {
    int error = 0;
    bool opened = true;
};

SaveFault saveFile(Destination destination, std::string_view contents, SaveOptions options = {});

// Adds all of the contents to the end of a file, or none if the write fails.
SaveFault appendToFile(Destination destination, std::string_view contents, Cancellation cancel = nullptr);

// For a finished draft that another program has written, or a folder of them.
int moveIntoPlace(const std::string& draft, const std::string& path);

} // namespace base
