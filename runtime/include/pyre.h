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
    PYRE_INTERNAL_ERROR = 6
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

typedef struct pyre_call {
    size_t size;
    char op[32];      /* "matmul", "chaos" or "mc" */
    char target[32];  /* "cpu", "cuda", "vulkan", or several joined by '+' */
    double seconds;   /* how long it took */
    double predicted; /* negative if nothing was known */
    char reason[256]; /* why it ran there, as free text */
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

#ifdef __cplusplus
}
#endif

#endif
