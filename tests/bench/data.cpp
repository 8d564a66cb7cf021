// The readers beside NumPy's and Python's, and at a tenth of the size. Each process times its own call, so
// that start-up and imports do not count, and then prints its peak memory and a sum of what it read.
#include "tests/support/python.h"
#include "tests/support/scratch.h"
#include "whole_process.h"

#include <cstdio>
#include <fstream>
#include <random>
#include <sstream>
#include <stdexcept>

namespace {

using bench::Arguments;

constexpr int kRounds = 5;
constexpr size_t kColumns = 10;

using MakeRow = std::string (*)(std::mt19937_64& random, size_t row);

template <typename... Values>
std::string printed(const char* format, Values... values) {
    char text[400];
    return {text, static_cast<size_t>(std::snprintf(text, sizeof text, format, values...))};
}

double price(std::mt19937_64& random) {
    return std::uniform_real_distribution(-500.0, 1500.0)(random);
}

template <bool kAllDigits>
std::string matrixRow(std::mt19937_64& random, size_t) {
    std::string row;
    for (size_t i = 0; i < kColumns; ++i)
        row += printed(kAllDigits ? "%.17g%c" : "%.2f%c", price(random), i + 1 < kColumns ? ',' : '\n');
    return row;
}

template <bool kAsJson>
std::string trade(std::mt19937_64& random, size_t row) {
    const char* format =
        kAsJson ? R"(%s{"id": %zu, "date": "2024-%02d-%02d", "ticker": "T%03dX", "price": %.2f, )"
                  R"("volume": %d, "desk": "Rates, desk %d"})"
                  "\n"
                : "%s%zu,2024-%02d-%02d,T%03dX,%.2f,%d,\"Rates, desk %d\"\n";
    const auto upTo = [&](int most) { return static_cast<int>(random() % most) + 1; };
    return printed(format, kAsJson && row > 0 ? "," : "", row, upTo(12), upTo(28), upTo(500), price(random),
                   upTo(1000000), upTo(40));
}

struct Job {
    const char* name;
    const char* head;
    MakeRow makeRow;
    const char* tail;
    const char* ourCall;
    const char* modules;
    const char* peerCall;
    bool isMatrix;
};

constexpr const char* kMatrixHeader = "a,b,c,d,e,f,g,h,i,j\n";
constexpr const char* kLoadText = "numpy.loadtxt(path, delimiter=',', skiprows=1)";

constexpr Job kJobs[] = {
    {"read_matrix, 2 decimals", kMatrixHeader, matrixRow<false>, "", "read_matrix(path)", "numpy", kLoadText,
     true},
    {"read_matrix, 17 digits", kMatrixHeader, matrixRow<true>, "", "read_matrix(path)", "numpy", kLoadText,
     true},
    {"read_csv", "id,date,ticker,price,volume,desk\n", trade<false>, "", "read_csv(path)", "csv",
     "list(csv.DictReader(open(path, newline='')))", false},
    {"parse_json", "[", trade<true>, "]", "parse_json(read_file(path))", "json", "json.load(open(path))",
     false},
};

// Gives the count of rows.
size_t writeFile(const Job& job, const std::string& path, std::streamoff bytes) {
    std::ofstream file(path);
    std::mt19937_64 random(1);
    size_t rows = 0;
    file << job.head;
    for (std::streamoff written = 0; written < bytes; ++rows) {
        const std::string row = job.makeRow(random, rows);
        file << row;
        written += std::ssize(row);
    }
    if (!(file << job.tail << std::flush))
        throw std::runtime_error("cannot write " + path);
    return rows;
}

Arguments ours(const Job& job, const std::string& path) {
    return {
        test::program("ashvm"), "--jit=off", "-e",
        printed(R"(local path = argv()[1]; local start = clock(); local rows = %s; say clock() - start;
                       say split(read_file("/proc/self/status"), "VmHWM:")[1];)",
                job.ourCall) +
            printed(
                R"(local total = 0; each row in rows { %s } say format("answer {} {:.6f}", len(rows), total);)",
                job.isMatrix ? "each x in row { total += x; }" : "total += row.price + len(row.desk);"),
        path};
}

Arguments peer(const Job& job, const std::string& python, const std::string& path) {
    return {
        python, "-c",
        printed("import sys, time, %s\npath = sys.argv[1]; start = time.perf_counter(); rows = %s\n"
                "print(time.perf_counter() - start, open('/proc/self/status').read().split('VmHWM:')[1])\n",
                job.modules, job.peerCall) +
            printed("total = 0\n%s\nprint(f'answer {len(rows)} {total:.6f}')",
                    job.isMatrix ? "total = rows.cumsum()[-1]"
                                 : "for row in rows: total += float(row['price']) + len(row['desk'])"),
        path};
}

struct Runs {
    std::vector<double> seconds;
    double megabytes = 0;
    std::string answer;

    void add(const Arguments& command) {
        const std::string output = bench::outputOf(command);
        std::istringstream(output) >> seconds.emplace_back() >> megabytes;
        megabytes *= 1024 / 1e6;
        answer = output.substr(output.rfind("answer"));
    }
};

void measure(const Job& job) {
    const test::ScratchDir folder;
    const std::string large = folder.path() / "large";
    const std::string small = folder.path() / "small";
    const size_t rows = writeFile(job, large, 100'000'000);
    writeFile(job, small, 10'000'000);
    const std::string python = test::pythonWith(job.modules);
    Runs full;
    Runs tenth;
    Runs other;
    for (int round = 0; round < kRounds; ++round) {
        full.add(ours(job, large));
        tenth.add(ours(job, small));
        if (!python.empty())
            other.add(peer(job, python, large));
    }
    if (!full.answer.starts_with("answer " + std::to_string(rows) + " ") ||
        (!python.empty() && full.answer != other.answer))
        throw std::runtime_error(job.name + (" gave the " + full.answer) + "and its peer the " +
                                 other.answer);

    const double seconds = bench::median(full.seconds);
    std::printf("%s: %.3f s, peak %.0f MB\n", job.name, seconds, full.megabytes);
    if (python.empty())
        std::printf("  skipped: no Python has %s\n", job.modules);
    else
        std::printf("  %s: %.3f s, peak %.0f MB; %.1f times our time (target: %s)\n", job.modules,
                    bench::median(other.seconds), other.megabytes, bench::median(other.seconds) / seconds,
                    job.isMatrix ? "2" : "over 1");
    const double numberMegabytes = static_cast<double>(rows * kColumns * sizeof(double)) / 1e6;
    if (job.isMatrix)
        std::printf("  memory: %.2f times 8 bytes a number (target: %.2f, which is 1.5 and the file)\n",
                    full.megabytes / numberMegabytes, 1.5 + 100 / numberMegabytes);
    std::printf("  against 10 MB: %.1f times the time and %.1f times the memory (target: 12)\n",
                seconds / bench::median(tenth.seconds), full.megabytes / tenth.megabytes);
}

void measureAll(const Arguments& names) {
    std::puts("Reading 100 MB");
    for (const Job& job : kJobs)
        if (names.empty() || std::string_view(job.name).starts_with(names[0]))
            measure(job);
}

} // namespace

int main(int argc, char** argv) {
    return bench::runChecked(measureAll, argc, argv);
}
