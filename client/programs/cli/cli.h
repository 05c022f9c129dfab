/* What blurctl's commands share. Functions that fail have already said why. */
#pragma once

#include <blurd.h>
#include <getopt.h>
#include <jansson.h>
#include <sys/types.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

enum {
    EXIT_DONE,
    EXIT_FAILED,
    EXIT_USAGE,
    EXIT_TROUBLE = EXIT_USAGE /* compare could not tell whether the pictures match */
};

struct inode {
    dev_t device;
    ino_t number;
};

struct cli {
    const struct command *command; /* NULL until the command line names one */
    void (*print_help)(const struct command *command);
    char **words; /* the full command line, as it was given */
    const char *socket, *backend;
    double timeout; /* --timeout, in seconds; 0 if not given */
    bool in_order;  /* cli_next_option also returns words that are not options, as OPTION_WORD */
    bool needs_running_daemon;
    bool linear, animated;
    double clock;
    enum blurd_edge edge;
    int status; /* the exit status so far */
    struct blurd *blurd;
    const char *subject;   /* the file that a warning would be about, or NULL */
    char *parameter_files; /* the files that effects name, as an argz vector */
    size_t parameter_files_size;
    void *protected_files; /* a tsearch tree of the inodes that no output may replace */
    /* The main input of a command that may write over it, or NULL. The command owns the buffer. */
    struct blurd_buffer *original;
    struct inode original_inode;
    json_t *warnings_given; /* the warnings with no subject that were printed, by kind; or NULL */
};

struct command {
    const char *name, *arguments, *summary, *help;
    /* Runs the command, and leaves its exit status in cli->status. */
    void (*run)(struct cli *cli, int argc, char **argv);
};

extern const struct command command_apply, command_identify, command_formats, command_effects,
    command_info, command_stats, command_compare, command_bench, command_stream, command_batch,
    command_variants, command_sequence, command_video, command_flow, command_placeholder,
    command_sign, command_check;

enum {
    OPTION_WORD = 1,
    OPTION_SOCKET = 256,
    OPTION_BACKEND,
    OPTION_TIMEOUT,
    OPTION_LINEAR,
    OPTION_EDGE,
    OPTION_FORMAT,
    OPTION_QUALITY,
    OPTION_BACKGROUND,
    OPTION_ANIMATED,
    OPTION_CLOCK,
};

/* Every table of options ends with these. */
#define COMMON_OPTIONS                                                                          \
    {"socket", required_argument, NULL, OPTION_SOCKET},                                         \
        {"backend", required_argument, NULL, OPTION_BACKEND},                                   \
        {"timeout", required_argument, NULL, OPTION_TIMEOUT}, {"help", no_argument, NULL, 'h'}, \
    {                                                                                           \
        0                                                                                       \
    }

/* For the commands that take effects. */
#define CHAIN_OPTIONS                                \
    {"linear", no_argument, NULL, OPTION_LINEAR},    \
    {                                                \
        "edge", required_argument, NULL, OPTION_EDGE \
    }

#define CHAIN_HELP                                                                       \
    "  --linear          filter in linear light instead of on the stored values\n"       \
    "  --edge MODE       what lies past the edges: clamp (the default), mirror, wrap,\n" \
    "                    transparent\n"

/* Wraps getopt_long, and handles the common, chain and time options itself. Returns the code of any
 * other option, or 0 at the end. Wrong usage and --help end the program. */
int cli_next_option(struct cli *cli, int argc, char **argv, const struct option *table);
/* Parses the options of a command that takes only --json. Returns false if it has arguments. */
bool cli_take_only_json(struct cli *cli, int argc, char **argv, bool *json);
/* The cli_option functions parse the current option's value, and end the program if it is wrong.
 * `option` is its name, for the message. */
double cli_option_number(struct cli *cli, const char *option, double low, double high);
/* Returns the value's index in `words`, which ends with NULL. */
int cli_option_choice(struct cli *cli, const char *option, const char *const *words);
/* Parses a number, or a fraction such as 24000/1001. */
double cli_option_rate(struct cli *cli, const char *option);
int cli_option_integer(struct cli *cli, const char *option, int low, int high);
void cli_option_size(struct cli *cli, const char *option, int max, uint32_t *width,
                     uint32_t *height);
enum blurd_format cli_option_pixels(struct cli *cli, const char *option);
/* Parses a time such as 1.5, 200ms or 1:02.5 into seconds. */
double cli_option_time(struct cli *cli, const char *option);

/* Prints one line on stderr. */
__attribute__((format(printf, 1, 2))) void cli_note(const char *format, ...);

/* Prints one line, sets the exit status, and returns false. */
__attribute__((format(printf, 3, 4))) bool cli_fail(struct cli *cli, int status, const char *format,
                                                    ...);
/* cli_fail for an error of the library. `subject` is the file that it may be about, or NULL. */
bool cli_report(struct cli *cli, const char *subject, const struct blurd_error *error);

/* Sets cli->blurd, to a private daemon if the options ask for one or none is running. */
bool cli_connect(struct cli *cli);
/* The connection's warning handler, whose `user` is the cli. Frames of one video or stream all get
 * the same warnings, so those with no subject are given once. */
void cli_warn(void *user, const char *warning);
/* How long to wait for the daemon's answer to a request. */
int cli_timeout_ms(const struct cli *cli);

/* Catches a forgotten output: "apply in.png box:radius=2" would write a file of that name. */
bool cli_looks_like_effect(const char *word);

double cli_now_ms(void);
/* Returns its argument, and ends the program if that is NULL for lack of memory. */
void *cli_or_exit(void *memory);
/* Returns false and sets errno on failure. */
bool cli_write_all(int fd, const void *data, size_t size);

/* Prints the JSON on one line of stdout, and releases it. */
void cli_print_json(struct cli *cli, json_t *json);
