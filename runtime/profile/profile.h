// The profile's contents and its text form.
//
// Version 1 has a header line, then lines of fields parted by one space. A KEY runs to the end of its line.
//
//   pyre-profile 1
//   search USED SECONDS KEY                  one machine's latest look for one kind of GPU, then what it saw:
//   seen ID UUID SOFTWARE KEY
//   device USED START_SECONDS IDLE_STARTS KEY                                     then a line for each cell:
//   rate OP ROWS DEPTH COLUMNS SECONDS EXECUTED SAMPLES
//
// USED is the time of the entry's latest save, in Unix seconds; the oldest entries make room for new ones.
//
// Users' kernels have a second file of this form, so that a release without them cannot drop their lines. It
// also says whose each kernel was when it last ran, in a line that a reader may pass over:
//
//   label HASH LINE FUNCTION|BUILTIN|FILE
#pragma once

#include "runtime/placement/target.h"
#include "runtime/support/origin.h"

#include <map>

namespace pyre {

constexpr unsigned kProfileVersion = 1;
constexpr size_t kMostProfileEntries = 32; // of searches, and of devices
constexpr size_t kMostKernelEntries = 512; // each is one kernel on one device

struct SeenDevice {
    std::string id;
    std::string uuid; // "-" if unknown
    bool software = false;
    std::string key;
};

struct SearchEntry {
    uint64_t used = 0;
    double seconds = 0;
    std::vector<SeenDevice> seen;
};

struct DeviceEntry {
    uint64_t used = 0;
    Learned learned;
};

struct Profile {
    std::map<std::string, SearchEntry> searches;
    std::map<std::string, DeviceEntry> devices;
    std::map<uint64_t, Label> labels; // by a kernel's hash

    std::optional<Label> labelOf(uint64_t hash) const;

    // Adds what one process has learned since its last save to what others may have saved meanwhile.
    void absorb(const Profile& news, uint64_t now, size_t mostEntries = kMostProfileEntries);

    void trim(size_t mostEntries);
};

// Nothing if the text is not a profile at all.
std::optional<uint64_t> profileVersion(std::string_view contents);

// Keeps whatever is intact. Empty for another version.
Profile parseProfile(std::string_view contents, size_t mostEntries = kMostProfileEntries);

std::string profileText(const Profile& profile);

// In the kernels' profile: the key of one kernel's rates on a device, the way back, and the host as a device.
std::string kernelKey(uint64_t hash, const std::string& device);
std::optional<std::pair<uint64_t, std::string>> splitKernelKey(const std::string& key);
std::string hostKey(const std::string& processor);

// Joins the parts into one printable line of bounded length.
std::string profileKey(const std::vector<std::string>& parts);

} // namespace pyre
