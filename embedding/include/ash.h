/* Runs Ash scripts inside your program. docs/embedding.md has an example.
 *
 * A VM holds one script and its values. One thread at a time may use it, except for ash_cancel, and any
 * number of VMs may run side by side. No function throws, takes a signal or ends the process.
 *
 * Who owns what:
 * - Each ash_value that a function stores for you is yours, and keeps its data alive until ash_release or
 *   ash_close. A number, a boolean or none needs no release, and serves in any VM.
 * - Values, strings and buffers that you pass are only borrowed for the call.
 * - After a failure nothing was stored, and ash_error_message says why. */
#ifndef ASH_H
#define ASH_H

#include <stddef.h>
#include <stdint.h>

#define ASH_API __attribute__((visibility("default")))

/* It grows when functions or fields are added. */
#define ASH_INTERFACE_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ash_vm ash_vm;

typedef struct ash_value {
    uint64_t opaque;
} ash_value;

typedef enum ash_status {
    ASH_OK = 0,
    ASH_ERROR = 1, /* the script did not compile, raised an error that it did not catch, or called exit */
    ASH_CANCELLED = 2,
    ASH_INVALID_ARGUMENT = 3,
    ASH_OUT_OF_MEMORY = 4 /* outside the script; inside it, that is an error like any other */
} ash_status;

typedef enum ash_type {
    ASH_INVALID = 0, /* released, or of another VM */
    ASH_NONE = 1,
    ASH_BOOLEAN = 2,
    ASH_NUMBER = 3,
    ASH_STRING = 4,
    ASH_ARRAY = 5,
    ASH_MAP = 6,
    ASH_FUNCTION = 7
} ash_type;

/* The release, such as "0.1.0". The library owns the text. */
ASH_API const char* ash_version(void);

/* Opening and closing */

/* Set `size` with sizeof, and leave the fields that you do not need zero. The two functions run on the
 * calling thread, and may not load, call or set anything in the VM. Their texts last until they return. */
typedef struct ash_options {
    size_t size;
    /* What argv() gives after the script's name. */
    const char* const* arguments;
    size_t argument_count;
    /* If nonzero, the VM takes any number of sources, as the prompt does. */
    int interactive;
    /* Takes what the script prints to stream 1 or 2, in place of C's stdout and stderr. */
    void (*write)(void* user, int stream, const char* bytes, size_t length);
    /* Is told of each whole file that the script has saved. */
    void (*saved)(void* user, const char* path);
    void* user;
} ash_options;

/* `options` may be NULL. The VM is yours until ash_close. */
ASH_API ash_status ash_open(const ash_options* options, ash_vm** vm);

/* Frees the VM with all its values. Not while it runs. NULL is allowed. */
ASH_API void ash_close(ash_vm* vm);

/* Why the latest failed function failed: for ASH_ERROR, the report that ashvm would print. The VM owns the
 * text, until its next failure. With NULL, why this thread's ash_open failed. */
ASH_API const char* ash_error_message(const ash_vm* vm);

/* Running */

/* Each compiles a source and runs its top level. `name` stands in reports. In an interactive VM, `echo` gets
 * the value of a final expression; otherwise none. It may be NULL. */
ASH_API ash_status ash_load_file(ash_vm* vm, const char* path);
ASH_API ash_status ash_load_text(ash_vm* vm, const char* name, const char* text, size_t length,
                                 ash_value* echo);

/* Two arrays of strings, in alphabetical order: the script's named functions and its file variables. */
ASH_API ash_status ash_names(ash_vm* vm, ash_value* functions, ash_value* variables);

/* A named function, or the value of a file variable. */
ASH_API ash_status ash_get(ash_vm* vm, const char* name, ash_value* value);

/* Assigns to a file variable that the script has declared. */
ASH_API ash_status ash_set(ash_vm* vm, const char* name, ash_value value);

/* `result` may be NULL. */
ASH_API ash_status ash_call(ash_vm* vm, ash_value function, const ash_value* arguments, size_t count,
                            ash_value* result);

/* Stops the load or call in progress, if there is one. Any thread may call it, and so may a signal handler.
 * The VM stays usable. */
ASH_API void ash_cancel(ash_vm* vm);

/* Making values */

ASH_API ash_value ash_none(void);
ASH_API ash_value ash_boolean(int truth);
/* A NaN loses its sign and payload, here and in ash_new_numbers. */
ASH_API ash_value ash_number(double number);

ASH_API ash_status ash_new_string(ash_vm* vm, const char* bytes, size_t length, ash_value* string);
ASH_API ash_status ash_new_array(ash_vm* vm, const ash_value* items, size_t count, ash_value* array);
/* The keys are strings. Of equal keys, the last gives the value. */
ASH_API ash_status ash_new_map(ash_vm* vm, const ash_value* keys, const ash_value* values, size_t count,
                               ash_value* map);

#define ASH_MAX_RANK 32

/* Copies a block of doubles into arrays nested `rank` deep. `strides` has the distance in bytes between
 * neighbours along each axis, or is NULL for a row-major block without gaps. */
ASH_API ash_status ash_new_numbers(ash_vm* vm, const double* numbers, size_t rank, const size_t* shape,
                                   const ptrdiff_t* strides, ash_value* array);

/* It runs on the calling thread, may use the VM for anything but loading, and must return. It borrows the
 * arguments, and the VM takes over `*result`, which starts as none. ASH_CANCELLED stops the script, and any
 * other failure raises ash_error_message there. */
typedef ash_status (*ash_callback)(ash_vm* vm, void* user, const ash_value* arguments, size_t count,
                                   ash_value* result);

/* A function for the script to call. If this succeeds, `release` is called once with `user`: some time after
 * nothing holds the function any more, and by ash_close at the latest. It may be NULL, and may not use the
 * VM. */
ASH_API ash_status ash_new_function(ash_vm* vm, ash_callback callback, void* user,
                                    void (*release)(void* user), ash_value* function);

/* For a callback to return: copies the message, and gives ASH_ERROR. */
ASH_API ash_status ash_raise(ash_vm* vm, const char* message);

/* Reading values */

ASH_API ash_type ash_type_of(const ash_vm* vm, ash_value value);

/* A boolean is 0 or 1, and any other type NaN. */
ASH_API double ash_to_number(ash_value value);

/* The bytes, which do not end in a NUL, or NULL for another type. They last as long as you hold the value. */
ASH_API const char* ash_bytes(const ash_vm* vm, ash_value string);

/* The bytes of a string, or the items of an array or a map; 0 for another type. */
ASH_API size_t ash_length(const ash_vm* vm, ash_value value);

/* All items of an array or a map, in order; `count` is its length. `keys` may be NULL, and must be for an
 * array. */
ASH_API ash_status ash_items(ash_vm* vm, ash_value container, ash_value* keys, ash_value* values,
                             size_t count);

ASH_API ash_status ash_field(ash_vm* vm, ash_value map, const char* key, ash_value* value);

/* Fills in the shape that the value has as a block of numbers, going by its first elements, and gives the
 * rank. Gives 0 if it cannot be one. */
ASH_API size_t ash_shape(ash_vm* vm, ash_value value, size_t shape[ASH_MAX_RANK]);

/* Copies such a block in row-major order; `count` is the product of its shape. It fails if a row has another
 * length or an element is no number, and `numbers` is then undefined. */
ASH_API ash_status ash_read_numbers(ash_vm* vm, ash_value value, double* numbers, size_t count);

/* A map with the strings "name", "place" and "comment" (the lines of comment above it), and "parameters": an
 * array of names, or none for a builtin or a callback. */
ASH_API ash_status ash_describe(ash_vm* vm, ash_value function, ash_value* description);

/* Equal for two values that you hold only if they are the same string, array, map or function. 0 for others.
 */
ASH_API uint64_t ash_identity(const ash_vm* vm, ash_value value);

/* Holding values */

/* Another hold on the same value, as for an argument that a callback wants to keep. */
ASH_API ash_status ash_keep(ash_vm* vm, ash_value value, ash_value* kept);

ASH_API void ash_release(ash_vm* vm, ash_value value);

#ifdef __cplusplus
}
#endif

#endif
