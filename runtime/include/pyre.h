/* Pyre runs heavy math on whichever device is fastest on this machine, with the same bits on each.
 *
 * Every function may be called from many threads at once, and none throws. The caller owns every buffer;
 * Pyre keeps no pointer once a call returns. A struct begins with its own size, which the caller sets with
 * sizeof, so that later versions can add fields at the end.
 *
 * The sign and payload of a NaN in a result may differ between devices. If no input holds a NaN with a
 * payload, no result does. */
#ifndef PYRE_H
#define PYRE_H

#include <stddef.h>
#include <stdint.h>

#define PYRE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum pyre_status {
    PYRE_OK = 0,
    PYRE_INVALID_ARGUMENT = 1,
    PYRE_OUT_OF_MEMORY = 2,
    PYRE_CANCELLED = 3,       /* the output is then partly written */
    PYRE_NO_TARGET = 4,       /* nothing that PYRE_TARGETS allows is usable */
    PYRE_BAD_ENVIRONMENT = 5, /* a PYRE_ variable holds a value that makes no sense */
    PYRE_INTERNAL_ERROR = 6,
    PYRE_SAMPLE_RAISED = 7
} pyre_status;

/* Why this thread's latest failed call failed. Valid until the thread's next call. */
PYRE_API const char* pyre_error_message(void);

PYRE_API const char* pyre_version(void);

/* Every compute call accepts NULL in place of its options. */
typedef struct pyre_options {
    size_t size;
    /* May be NULL. Runs on the calling thread, about every 50 ms of a long call and never for a short one,
     * with the share of the work that is done. A nonzero answer cancels the call. */
    int (*progress)(void* user, double fraction);
    void* user;
} pyre_options;

/* c (m x n) = a (m x k) * b (k x n), each a table of row pointers. Each element is one chain of fused
 * multiply-adds in the order of k. Sizes are at least 1, and c overlaps neither input. */
PYRE_API pyre_status pyre_matmul(uint64_t m, uint64_t k, uint64_t n, const double* const* a,
                                 const double* const* b, double* const* c, const pyre_options* options);

/* The same for row-major blocks. A stride is the distance between rows, in elements. */
PYRE_API pyre_status pyre_matmul_strided(uint64_t m, uint64_t k, uint64_t n, const double* a,
                                         uint64_t a_stride, const double* b, uint64_t b_stride, double* c,
                                         uint64_t c_stride, const pyre_options* options);

/* Takes each element `iterations` times through x = sqrt(abs(x) + 1) * 0.99999 + 0.00001.
 * `output` is either `input` itself or does not overlap it. */
PYRE_API pyre_status pyre_chaos(const double* input, double* output, uint64_t count, uint64_t iterations,
                                const pyre_options* options);

/* Counts the samples whose product of two uniform numbers exceeds `threshold`. `iterations` is at least 1. */
PYRE_API pyre_status pyre_monte_carlo(uint64_t iterations, double threshold, uint64_t seed, uint64_t* risky,
                                      const pyre_options* options);

/* What PYRE_KERNELS asks for. */
typedef enum pyre_kernel_policy {
    PYRE_KERNELS_AUTO = 0,
    PYRE_KERNELS_ALWAYS = 1,
    PYRE_KERNELS_REQUIRE = 2,
    PYRE_KERNELS_OFF = 3
} pyre_kernel_policy;

PYRE_API pyre_status pyre_get_kernel_policy(pyre_kernel_policy* policy);

/* The root of the tree sum over a risk model's outcomes. */
typedef struct pyre_tally {
    size_t size;
    uint64_t risky; /* outcomes above the threshold */
    double sum;
    double spread;   /* the sum of squared distances from the mean */
    double tail_sum; /* of the risky outcomes */
    double min;
    double max;
} pyre_tally;

/* Room for the output rows of some consecutive samples. */
typedef struct pyre_window {
    uint64_t first;
    uint64_t count;
    double* output; /* starts with the row of sample `first` */
    uint64_t output_width;
} pyre_window;

/* What Pyre has seen of one function, over all its calls. The caller zeroes it once, and keeps it with the
 * function. */
typedef struct pyre_function {
    uint64_t opaque[8];
} pyre_function;

typedef enum pyre_translation {
    PYRE_TRANSLATION_DONE = 0,        /* `ir` is set, or else `reason` */
    PYRE_TRANSLATION_OVER_BUDGET = 1, /* it may be asked again, with more time */
    PYRE_TRANSLATION_RAISED = 2       /* ends the call as an error of run_on_host does */
} pyre_translation;

/* Of the samples that a kernel has run, those that it left to run_on_host. */
typedef struct pyre_host_share {
    uint64_t tried;
    uint64_t left;
    uint64_t reason; /* the commonest, as an index of host_reasons */
} pyre_host_share;

/* A user's function, applied to samples 0 up to `count`. */
typedef struct pyre_kernel_call {
    size_t size;

    /* The function as kernel IR, which is opaque and carries its version. If it is NULL, or of a version that
     * this library does not know, run_on_host does all the work. `reason` then says why it is NULL. */
    const void* ir;
    size_t ir_bytes;
    const char* reason;

    uint64_t count;
    uint64_t done; /* so many leading samples are finished already */

    /* What the IR reads and writes. `input` and `output` hold a row for each sample. */
    const uint64_t* data;
    uint64_t data_words;
    const double* input;
    uint64_t input_width;
    double* output;
    uint64_t output_width;
    uint64_t seed;
    uint64_t repeats; /* steps in each sample of an iteration; otherwise 1 */

    /* Not NULL for a risk model, whose outcomes are summed and not stored. `output` then holds only those of
     * the `done` samples. */
    pyre_tally* tally;
    double threshold;

    /* Runs samples as ordinary calls, in order and on the calling thread, and keeps their results itself:
     * their output rows mean nothing. A risk model's go to `outcomes`, which is otherwise NULL. It may call
     * Pyre. Returns how many it finished; fewer than `count` means that the next one raised an error. No
     * sample is run twice, and none after an error but earlier ones, so the latest error is that of the
     * lowest sample. Without IR, all samples come in order. */
    uint64_t (*run_on_host)(void* user, uint64_t first, uint64_t count, double* outcomes);
    void* user;

    /* May be NULL. Otherwise compiled code writes to one window at a time, in place of `output`. It is called
     * on the calling thread while no sample runs, with `first` set and every earlier sample finished. It
     * takes the rows of the window before, may change the words of `data`, and fills in the other fields,
     * with a count of at least 1. The last window's rows are there when the call returns. A nonzero answer
     * ends the call as an error of run_on_host does. */
    int (*open_window)(void* user, pyre_window* window);

    /* Both may be NULL. For a caller whose IR and data take time to make: it leaves `ir` NULL, and Pyre calls
     * `translate` once a kernel should pay, on the calling thread and while no sample runs. That gets the
     * seconds that it may take, and a copy of this struct whose `done` is up to date. It fills in the fields
     * from `ir` to `output_width` but for `count`, and `open_window`. Unless the function is a risk model, it
     * may also run further samples and raise `done`. */
    pyre_translation (*translate)(void* user, double seconds, struct pyre_kernel_call* call);
    pyre_function* function;

    /* The first is not 0 if the IR reads memory outside `data`, and so runs only on this process's CPU. Pyre
     * sets the second for `translate`, to say whether that may be so. */
    int reads_in_place;
    int may_read_in_place;

    /* May be NULL, or be set by `translate`. Why the IR hands a sample over at each of its sites. The first
     * also stands for samples that fail without raising an error. */
    const char* const* host_reasons;
    uint64_t host_reason_count;

    /* May be NULL. It is filled in if the call succeeds. */
    pyre_host_share* host_share;
} pyre_kernel_call;

/* PYRE_SAMPLE_RAISED says that run_on_host met an error, and that every earlier sample is free of one. */
PYRE_API pyre_status pyre_run_kernel(const pyre_kernel_call* call, const pyre_options* options);

/* An interval of one column that a quantile is thought to lie in. */
typedef struct pyre_bracket {
    uint64_t column;
    double low;
    double high;
    uint32_t most_hash; /* a sample between the ends is kept unless a hash of its index is larger */
    uint32_t has_rows;  /* not 0 if the other columns of its samples are wanted too */
} pyre_bracket;

/* The samples from the end of the stage before up to `end`. Pyre copies the brackets. */
typedef struct pyre_stage {
    uint64_t end;
    const pyre_bracket* brackets;
    uint64_t bracket_count;
    uint64_t most_kept;     /* in words. If the stage would keep more, it keeps nothing */
    double kept_per_sample; /* the words that are expected. A wrong guess costs only time */
} pyre_stage;

/* Each sum in it is a list, with a number for each group. */
typedef struct pyre_summary {
    /* Of all samples so far. They do not depend on the stages. */
    uint64_t samples;
    const pyre_tally* tallies; /* by column */
    const double* group_sums;  /* by column, if there are several groups */
    const uint64_t* counts;    /* by column, and then by bin */

    /* Of this stage. Each bracket has the counts of the samples at its low end (none if the ends are equal),
     * between the ends, at the high end and above it; the sum of those above; and the sum of their squared
     * distances from the high end, or from 0 if that is infinite. One with rows then has the sum of each
     * column over the samples at the low end, then at the high end, and then above it. */
    const double* bracket_sums;

    /* In any order. A sample is 256 times its bracket plus its group, and then the bits of its number, or of
     * its row if the bracket has rows. */
    const uint64_t* kept;
    uint64_t kept_words;
    int kept_all;
} pyre_summary;

typedef struct pyre_reduction {
    size_t size;
    uint64_t columns;     /* of a row, from 1 to 2^16 */
    uint64_t groups;      /* a power of two up to 32. Sample i is in group i % groups */
    double threshold;     /* of the tallies */
    const double* scales; /* NULL, or a factor for each column that is applied before all else */

    /* None, or the ascending edges of a histogram of each column, with up to 2^22 bins in all. A bin holds
     * its left edge, and the last one its right edge too. */
    const double* edges;
    uint64_t edge_count;

    pyre_stage first_stage;

    /* Called after each stage, on the calling thread and while no sample runs. It fills in `next`, or leaves
     * it to end the call there. A nonzero answer ends the call as an error of run_on_host does. */
    int (*end_stage)(void* user, const pyre_summary* summary, pyre_stage* next);
    void* user;
} pyre_reduction;

/* Runs a risk model whose outcome is a row of numbers, and reduces the rows where they are computed. The
 * call's `tally` and `open_window` are NULL, its `output` holds the rows of the `done` samples, and its
 * run_on_host writes rows to `outcomes`. */
PYRE_API pyre_status pyre_reduce_kernel(const pyre_kernel_call* call, const pyre_reduction* reduction,
                                        const pyre_options* options);

typedef struct pyre_call {
    size_t size;
    char op[32];      /* "matmul", "chaos", "mc", "kernel:HASH", or "function" without IR */
    char target[32];  /* "cpu", "cuda", "vulkan", or several joined by '+' */
    double seconds;   /* how long it took */
    double predicted; /* negative if nothing was known */
    char reason[256]; /* why it ran there, as free text */
    int kernel;       /* 0 if a function ran only, or mostly, as ordinary calls */
    char kernel_reason[512];
} pyre_call;

/* Describes this thread's latest finished compute call. Returns 0, and writes nothing, before the first. */
PYRE_API int pyre_last(pyre_call* call);

typedef struct pyre_prediction {
    char id[24];    /* "cpu:1", "cpu:all", "cuda:0", ... */
    double seconds; /* negative if nothing is known */
} pyre_prediction;

#define PYRE_MAX_TARGETS 34

typedef struct pyre_plan {
    size_t size;
    char target[32]; /* as in pyre_call */
    uint32_t count;
    pyre_prediction predictions[PYRE_MAX_TARGETS];
} pyre_plan;

/* Where a call would run, and what each target is expected to take. Nothing is run or learned. */
PYRE_API pyre_status pyre_plan_matmul(uint64_t m, uint64_t k, uint64_t n, pyre_plan* plan);
PYRE_API pyre_status pyre_plan_chaos(uint64_t count, uint64_t iterations, pyre_plan* plan);
PYRE_API pyre_status pyre_plan_monte_carlo(uint64_t iterations, pyre_plan* plan);

typedef enum pyre_format { PYRE_FORMAT_TEXT = 0, PYRE_FORMAT_JSON = 1 } pyre_format;

/* The devices, the profile's path and what was learned, without a final newline. Looks for every kind of
 * device, so it can take a moment. Release *text with pyre_free. */
PYRE_API pyre_status pyre_info(pyre_format format, char** text);

PYRE_API void pyre_free(void* memory);

/* The next two take tables of row pointers, of which the output overlaps no input, and always run on the CPU.
 * Each element is one chain of fused multiply-adds, from its value in the input, in the order of the pivots.
 * A matrix that does not fit gives PYRE_INVALID_ARGUMENT, and the message names the row. */

/* l (n x n) becomes the lower factor of the positive semidefinite a. Only a's lower triangle is read. */
PYRE_API pyre_status pyre_cholesky(uint64_t n, const double* const* a, double* const* l,
                                   const pyre_options* options);

/* Solves a (n x n) * x = b (n x columns), with partial pivoting. */
PYRE_API pyre_status pyre_solve(uint64_t n, uint64_t columns, const double* const* a, const double* const* b,
                                double* const* x, const pyre_options* options);

#ifdef __cplusplus
}
#endif

#endif
